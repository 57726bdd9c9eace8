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
