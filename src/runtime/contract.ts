/** What `bun/` and `deno/` each provide. `#runtime/*` in package.json picks between them. */

export type SqlValue = string | number | bigint | Uint8Array | null;

export interface SqlStatement {
  get(...values: SqlValue[]): unknown;
  all(...values: SqlValue[]): unknown[];
  run(...values: SqlValue[]): { changes: number | bigint; lastInsertRowid: number | bigint };
  finalize?(): void;
}

export interface SqlConnection {
  exec(sql: string): void;
  prepare(sql: string): SqlStatement;
  close(): void;
}

export type NativeType = "i32" | "isize" | "buffer";
export type NativeFunction = (...values: (number | Uint8Array | Int32Array | null)[]) => number;
/** Gives -1 on any failure, and no `errno`. One call at a time. */
export type WaitingFunction = (...values: (number | Uint8Array | null)[]) => Promise<number>;

/** For `run`, which throws only if the program cannot be started. */
export interface RunOptions {
  input?: string;
  cwd?: string;
  /** The whole environment, in place of this process's. */
  env?: Record<string, string>;
  timeoutMs: number;
  /** It is killed once it has printed more. */
  outputBytesMax: number;
}

export interface RunResult {
  /** Null if it was killed, as it is past either limit. */
  status: number | null;
  stdout: string;
  stderr: string;
}

/** PEM texts: the authority to trust, and the client's own certificate and key. */
export interface Certificates {
  ca?: string | undefined;
  cert?: string | undefined;
  key?: string | undefined;
}
