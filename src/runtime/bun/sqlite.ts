import type { SqlConnection } from "../contract.ts";

const readOnly = 0x1;
const readWrite = 0x2;
const noFollow = 0x1000000;

function open(path: string, flags: number): SqlConnection {
  // Loading this would add a twentieth to a command that opens no store.
  const { Database }: typeof import("bun:sqlite") = require("bun:sqlite");
  return new Database(path, flags);
}

/** Opens a file that exists. `path` must hold no symbolic link. */
export const connect = (path: string) => open(path, readWrite | noFollow);

/** For another program's file. */
export const connectReadOnly = (path: string) => open(path, readOnly);

/** SQLite's primary result code, if the error is SQLite's. */
export function resultCode(error: unknown): number | undefined {
  const { name, errno } = (error ?? {}) as { name?: string; errno?: number };
  return name === "SQLiteError" && errno !== undefined ? errno & 0xff : undefined;
}
