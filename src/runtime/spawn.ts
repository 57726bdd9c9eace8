/** The contract of `#runtime/run`, which throws only if the program cannot be started. */

export interface RunOptions {
  input?: string;
  /** The whole environment, in place of this process's. */
  env?: Record<string, string>;
  timeoutMs: number;
}

export interface RunResult {
  /** Null if it was killed, as it is when its time is up. */
  status: number | null;
  stdout: string;
  stderr: string;
}
