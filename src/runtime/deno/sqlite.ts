import { DatabaseSync } from "node:sqlite";
import type { SqlConnection } from "../contract.ts";

/** Opens a file that exists. `path` must hold no symbolic link. */
export function connect(path: string): SqlConnection {
  return new DatabaseSync(path);
}

/** SQLite's primary result code, if the error is SQLite's. */
export function resultCode(error: unknown): number | undefined {
  const { errcode } = (error ?? {}) as { errcode?: number };
  return errcode === undefined ? undefined : errcode & 0xff;
}
