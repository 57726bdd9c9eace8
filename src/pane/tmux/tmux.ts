import { run } from "#runtime/run";
import { BelayError, errorCode, errorMessage } from "../../errors.ts";
import type { Environment } from "../../hosts/screen-profile.ts";

/** tmux answers in milliseconds, so a server that takes this long has been stopped. */
const answerMsMax = 20_000;

/** Thousands of large screens, in full colour. */
export const outputBytesMax = 64 * 1024 * 1024;

export class TmuxError extends BelayError {}

export class NoServerError extends TmuxError {
  /** Unknown if the server went while it was answering. */
  constructor(readonly socket: string | undefined) {
    super("no tmux server is running");
  }
}

/** For an argument in which tmux would expand `#{…}`, run `#(…)` and replace `%H`. */
export function literal(text: string): string {
  return text.replace(/[#%]/g, "$&$&");
}

/** tmux ends a command at any argument that ends in a semicolon. */
function word(text: string): string {
  return text.endsWith(";") ? `${text.slice(0, -1)}\\;` : text;
}

function notStarted(error: unknown): never {
  if (errorCode(error) !== "ENOENT") throw new TmuxError(`tmux: ${errorMessage(error)}`);
  throw new BelayError("tmux is not installed, or not on PATH", { hint: "install tmux 3.2 or newer" });
}

/**
 * Runs the commands in one call, and gives what they print. The first that fails ends the call. Loading execa would put
 * a check over its target.
 */
export async function tmux(
  commands: string[][],
  { input, cwd, env, socket }: { input?: string; cwd?: string; env?: Environment; socket?: string } = {},
): Promise<string> {
  // Without -u, a client that has no UTF-8 locale gets `_` for every other character.
  const args = ["-u", ...commands.flatMap((command, index) => [...(index > 0 ? [";"] : []), ...command.map(word)])];
  const { status, stdout, stderr } = await run(["tmux", ...(socket ? ["-S", socket] : []), ...args], {
    input,
    cwd,
    env,
    timeoutMs: answerMsMax,
    outputBytesMax,
  }).catch(notStarted);
  if (status === 0) return stdout;
  if (status === null)
    throw new TmuxError("tmux does not answer", {
      hint: `see whether its server is stopped, or its screens come to over ${outputBytesMax / 2 ** 20} MiB`,
    });
  const problem = stderr.trim() || "it failed";
  const absent = /^no server running on (.+)|^error connecting to (.+) \(No such file|^server exited/.exec(problem);
  throw absent ? new NoServerError(absent[1] ?? absent[2]) : new TmuxError(`tmux: ${problem}`);
}
