/** The private store for those that only look, and so must not make one. */
import { privateStoreFile } from "../paths.ts";
import { exists, isWritable } from "../runtime/files.ts";
import type { Database } from "./database.ts";
import { openPrivateStore } from "./private.ts";

export function hasPrivateStore(): boolean {
  return exists(privateStoreFile());
}

/** Not so in a sandbox, where SQLite would read it only while a process outside has it open. */
export function ownsPrivateStore(): boolean {
  return isWritable(privateStoreFile());
}

export async function openIfThere(): Promise<Database | undefined> {
  return hasPrivateStore() ? openPrivateStore() : undefined;
}

/** Gives `look` the store if there is one, and closes it afterwards. */
export async function looking<Result>(look: (db: Database | undefined) => Result | Promise<Result>): Promise<Result> {
  const db = await openIfThere();
  try {
    return await look(db);
  } finally {
    db?.close();
  }
}
