import { execFile } from "node:child_process";
import type { RunOptions, RunResult } from "../contract.ts";

/** Runs a program to its end. */
export function run(
  [program = "", ...args]: string[],
  { input, cwd, env, timeoutMs, outputBytesMax }: RunOptions,
): Promise<RunResult> {
  const options = { cwd, env, timeout: timeoutMs, killSignal: "SIGKILL", maxBuffer: outputBytesMax } as const;
  return new Promise((resolve, reject) => {
    const { stdin } = execFile(program, args, options, (error, stdout, stderr) => {
      if (error?.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") resolve({ status: null, stdout: "", stderr: "" });
      else if (typeof error?.code === "string") reject(error);
      else resolve({ status: error ? (error.code ?? null) : 0, stdout, stderr });
    });
    // If it has not read its input, its own error says why.
    stdin?.on("error", () => {}).end(input);
  });
}
