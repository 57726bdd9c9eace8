/** The link's one row in the mail store. Sandboxes can write it, so it is compared and shown, and never an address. */
import type { Parts } from "../hub/local/parts.ts";
import { type Database, unsynced } from "../store/database.ts";

export interface LinkRow {
  format: number;
  team: string;
  machine: string;
  label: string;
  since: number;
  joined: number | null;
  cursor: number;
  cursor_time: string | null;
  asked: number;
  holder: number | null;
  beat_at: number;
  head: number;
  replicas: number | null;
  trouble: string | null;
}

export function linkRow(db: Database): LinkRow {
  return db.get("SELECT * FROM link") as LinkRow;
}

/** The last entry of the stream that has been applied. */
export function cursorOf(db: Database): number {
  return (db.get("SELECT cursor FROM link") as LinkRow).cursor;
}

/** Whether it has yet to read all that the stream held when it joined. */
export function isCatchingUp(db: Database): boolean {
  return db.get("SELECT 1 FROM link WHERE cursor < joined") !== undefined;
}

export async function noteStream(db: Database, head: number, replicas: number): Promise<void> {
  const row = linkRow(db);
  if (row.head === head && row.replicas === replicas) return;
  await db.write(() => db.run("UPDATE link SET head = ?, replicas = ?", head, replicas), unsynced);
}

export function isRunning({ db, holders }: Parts): boolean {
  const { holder } = linkRow(db);
  return holder !== null && holders.isAlive(holder);
}

/**
 * A stamp counts changes, from the place in the stream that its machine had reached. So of two changes the one made
 * with more of the stream in view wins, and a new machine can outrank all history before it has read any.
 */
export function stampAt(streamSeq: number): number {
  return streamSeq * 2 ** 20;
}
