import { BelayError, errorCode } from "../../errors.ts";
import { exists } from "../../runtime/files.ts";
import { exactWords } from "../../runtime/inherited.ts";
import { type SpawnOptions, spawn } from "../../runtime/spawn.ts";
import { quoted } from "../../text/escape.ts";

/** What the C library searches when PATH is unset. */
const defaultPath = "/bin:/usr/bin";

class NotFoundError extends BelayError {
  override readonly exitCode = 127;
}

class NotRunnableError extends BelayError {
  override readonly exitCode = 126;
}

const reasons: Record<string, string> = {
  EACCES: "permission denied",
  ENOTDIR: "a part of its path is not a folder",
  E2BIG: "its arguments are too long",
};

/** Starts a command as `execvp` would, and gives its pid. Fails with a shell's exit codes. */
export function launch(command: string[], options: SpawnOptions): number {
  const [name = ""] = command;
  const argv = exactWords(command);
  const folders = name === "" ? [] : (process.env.PATH ?? defaultPath).split(":");
  const paths = name.includes("/") ? [name] : folders.map((folder) => `${folder || "."}/${name}`).filter(exists);
  let failure: string | undefined;
  for (const path of paths) {
    try {
      return spawn(argv, { ...options, path });
    } catch (error) {
      const code = errorCode(error);
      // A script with no #! line.
      if (code === "ENOEXEC") return spawn(["/bin/sh", path, ...argv.slice(1)], options);
      if (code !== "ENOENT") failure ??= code;
    }
  }
  if (failure) {
    const hint = failure === "EACCES" ? "it must be a file, and executable: chmod +x" : undefined;
    throw new NotRunnableError(`cannot run ${quoted(name)}: ${reasons[failure] ?? failure}`, { hint });
  }
  const hint = paths.some(exists) ? "the interpreter on its #! line is missing" : "check its name, and PATH";
  throw new NotFoundError(`${quoted(name)}: command not found`, { hint });
}
