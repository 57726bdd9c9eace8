import { exists, readLink } from "../files.ts";

export function isCompiled(): boolean {
  return Bun.main.startsWith("/$bunfs/");
}

/** An upgrade takes the name from a running executable, but Linux keeps the file for as long as this process lives. */
function ownExecutable(): string {
  const pid = exists(process.execPath) ? undefined : readLink("/proc/self");
  return pid ? `/proc/${pid}/exe` : process.execPath;
}

/** The argv that runs this same Belay again, by absolute path. Use it at once, as it may end with this process. */
export function selfCommand(): [string, ...string[]] {
  if (isCompiled()) return [ownExecutable()];
  return [ownExecutable(), "--no-env-file", "--config=/dev/null", Bun.main];
}
