import { type ChildProcess, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { waitFor } from "./wait.ts";

// biome-ignore lint/suspicious/noExplicitAny: tests look freely into printed JSON
export type Json = any;

export interface StartOptions {
  /** Added to the team's environment. `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Standard input, which is otherwise closed at once. `null` leaves it open. */
  input?: string | Uint8Array | null;
}

/** A child process and all that it has printed so far. */
export class Running {
  stdout = "";
  stderr = "";
  /** The exit code, or 128 + the signal. Undefined while it runs. */
  code: number | undefined;
  readonly child: ChildProcess;
  /** Resolves once it has exited and its output has ended. */
  readonly done: Promise<this>;

  constructor([program = "", ...args]: string[], { env, cwd, input = "" }: StartOptions) {
    // A session of its own keeps it off the terminal that the tests were started from.
    this.child = spawn(program, args, { env, cwd, detached: true });
    this.child.stdout?.setEncoding("utf8").on("data", (text) => {
      this.stdout += text;
    });
    this.child.stderr?.setEncoding("utf8").on("data", (text) => {
      this.stderr += text;
    });
    this.child.stdin?.on("error", () => {});
    if (input !== null) this.child.stdin?.end(input);
    this.child.on("exit", (code, signal) => {
      this.code = code ?? 128 + (signal ? constants.signals[signal] : 0);
    });
    this.done = new Promise((resolve, reject) => this.child.on("close", () => resolve(this)).on("error", reject));
  }

  get pid(): number {
    return this.child.pid as number;
  }

  /** The whole lines on stdout. */
  get lines(): string[] {
    return this.stdout.split("\n").slice(0, -1);
  }

  get json(): Json[] {
    return this.lines.map((line) => JSON.parse(line));
  }

  async waitForLines(count: number): Promise<string[]> {
    const what = () => `${count} lines; got ${this.lines.length}, and on stderr: ${this.stderr}`;
    await waitFor(what, () => this.lines.length >= count);
    return this.lines;
  }

  kill(signal: NodeJS.Signals = "SIGTERM"): void {
    this.child.kill(signal);
  }
}

/** False for a zombie too. */
export function isRunning(pid: number): boolean {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
