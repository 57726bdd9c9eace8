import { DatabaseSync } from "node:sqlite";
import type { SqlConnection } from "../contract.ts";

/** Opening and `exec` fail with only SQLite's fixed text for the code. */
const codesByText: [string, number][] = [
  ["database is locked", 5],
  ["attempt to write a readonly database", 8],
  ["disk I/O error", 10],
  ["database disk image is malformed", 11],
  ["database or disk is full", 13],
  ["unable to open database file", 14],
  ["file is not a database", 26],
];

/** Opens a file that exists. `path` must hold no symbolic link. */
export function connect(path: string): SqlConnection {
  return new DatabaseSync(path);
}

/** For another program's file. */
export function connectReadOnly(path: string): SqlConnection {
  return new DatabaseSync(path, { readOnly: true });
}

/** SQLite's primary result code, if the error is SQLite's. */
export function resultCode(error: unknown): number | undefined {
  const { code, errcode, message = "" } = (error ?? {}) as { code?: string; errcode?: number; message?: string };
  if (code !== "ERR_SQLITE_ERROR") return undefined;
  return errcode === undefined ? codesByText.find(([text]) => message.startsWith(text))?.[1] : errcode & 0xff;
}
