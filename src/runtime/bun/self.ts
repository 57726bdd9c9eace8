/** The argv that runs this same Belay again, by absolute path. */
export function selfCommand(): [string, ...string[]] {
  if (Bun.main.startsWith("/$bunfs/")) return [process.execPath];
  return [process.execPath, "--no-env-file", "--config=/dev/null", Bun.main];
}
