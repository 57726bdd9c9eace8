import type { RunOptions, RunResult } from "../contract.ts";

/** Runs a program to its end. `node:child_process` takes as long to load as tmux takes to capture a hundred panes. */
export async function run(
  argv: string[],
  { input, cwd, env, timeoutMs, outputBytesMax }: RunOptions,
): Promise<RunResult> {
  const child = Bun.spawn(argv, {
    cwd,
    env: env ?? process.env,
    stdin: input === undefined ? "ignore" : Buffer.from(input),
    stdout: "pipe",
    stderr: "pipe",
    timeout: timeoutMs,
    maxBuffer: outputBytesMax,
    killSignal: "SIGKILL",
  });
  const output = Promise.all([child.stdout.text(), child.stderr.text()]);
  await child.exited;
  // One that was killed may have handed its output to another process, which will never close it.
  const [stdout, stderr] = child.exitCode === null ? ["", ""] : await output;
  return { status: child.exitCode, stdout, stderr };
}
