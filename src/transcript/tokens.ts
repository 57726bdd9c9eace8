/** Each conversation's tokens. The private store keeps the running sums, so that only what is new is read. */
import { orUndefined } from "../errors.ts";
import type { Tally, Tokens } from "../hosts/transcript-profile.ts";
import { type Database, unsynced } from "../store/database.ts";
import { looking } from "../store/existing.ts";
import { limitLockWaits } from "../store/waiting.ts";
import { realMs } from "../time.ts";
import { type Conversation, locateTranscript } from "./read.ts";

/** For a whole team. What is left of a long transcript waits for the next count. */
export const countMsMax = 1000;

/** A sum that is not stored is only counted again. */
const lockWaitsMsMax = 200;

async function count(db: Database, sessions: Conversation[]): Promise<Map<Conversation, Tokens | null>> {
  const end = realMs() + countMsMax;
  const sums = new Map<Conversation, Tokens | null>();
  const changed: string[][] = [];
  for (const session of sessions) {
    const { host, id } = session;
    const { reader, path, found } = await locateTranscript(session);
    const stored = db.get<{ tally: string }>("SELECT tally FROM tallies WHERE host = ? AND id = ?", host, id)?.tally;
    const last: Tally | undefined = stored && JSON.parse(stored);
    const tally = found ? orUndefined(() => reader.count(path, id, last, () => realMs() < end)) : undefined;
    sums.set(session, tally && !tally.partial ? tally.tokens : null);
    if (tally?.mark && tally !== last) changed.push([host, id, JSON.stringify(tally)]);
  }
  if (changed.length === 0) return sums;
  using _waits = limitLockWaits(lockWaitsMsMax);
  const save = () => {
    for (const row of changed) db.run("REPLACE INTO tallies VALUES (?, ?, ?)", ...row);
  };
  await db.write(save, unsynced).catch(() => {});
  return sums;
}

/** Null for one whose sum is not known. */
export async function countTokens(sessions: Conversation[]): Promise<Map<Conversation, Tokens | null>> {
  return (sessions.length > 0 && (await looking((db) => db && count(db, sessions)))) || new Map();
}
