import type { SqlConnection } from "../contract.ts";

const readWrite = 0x2;
const noFollow = 0x1000000;

/** Opens a file that exists. `path` must hold no symbolic link. */
export function connect(path: string): SqlConnection {
  // Most hooks open no store, and loading this would add a twentieth to each.
  const { Database }: typeof import("bun:sqlite") = require("bun:sqlite");
  return new Database(path, readWrite | noFollow);
}

/** SQLite's primary result code, if the error is SQLite's. */
export function resultCode(error: unknown): number | undefined {
  const { name, errno } = (error ?? {}) as { name?: string; errno?: number };
  return name === "SQLiteError" && errno !== undefined ? errno & 0xff : undefined;
}
