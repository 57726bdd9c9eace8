import { execFile } from "node:child_process";
import { BelayError, errorCode } from "../../errors.ts";
import type { Environment } from "../../hosts/pane-profile.ts";

/** tmux answers in milliseconds, so a server that takes this long has been stopped. */
const answerMsMax = 20_000;

/** A thousand full screens. */
const outputBytesMax = 256 * 1024 * 1024;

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

function explain(error: Error & { killed?: boolean }, stderr: string): BelayError {
  if (errorCode(error) === "ENOENT") {
    return new BelayError("tmux is not installed, or not on PATH", { hint: "install tmux 3.2 or newer" });
  }
  if (error.killed) return new TmuxError("tmux does not answer", { hint: "see whether its server is stopped" });
  const problem = stderr.trim() || errorCode(error) || "it failed";
  const absent = /^no server running on (.+)|^error connecting to (.+) \(No such file|^server exited/.exec(problem);
  return absent ? new NoServerError(absent[1] ?? absent[2]) : new TmuxError(`tmux: ${problem}`);
}

/**
 * Runs the commands in one call, and gives what they print. The first that fails ends the call. Loading execa takes as
 * long as capturing a hundred panes, which would put a check over its target.
 */
export function tmux(
  commands: string[][],
  { input, env }: { input?: string; env?: Environment } = {},
): Promise<string> {
  // Without -u, a client that has no UTF-8 locale gets `_` for every other character.
  const args = ["-u", ...commands.flatMap((command, index) => [...(index > 0 ? [";"] : []), ...command.map(word)])];
  const options = { env, timeout: answerMsMax, killSignal: "SIGKILL", maxBuffer: outputBytesMax } as const;
  return new Promise((resolve, reject) => {
    const { stdin } = execFile("tmux", args, options, (error, stdout, stderr) =>
      error ? reject(explain(error, stderr ?? "")) : resolve(stdout),
    );
    // If tmux has not read its input, its own error says why.
    stdin?.on("error", () => {}).end(input);
  });
}
