/** Takes the stream's entries in order, and keeps the place in the same commit. */
import type { Parts } from "../../hub/local/parts.ts";
import { oneTurn, takeTurns } from "../../hub/local/upkeep.ts";
import type { Database } from "../../store/database.ts";
import { type Opened, open } from "../envelope.ts";
import { skipTo } from "../gaps.ts";
import { askTeam } from "../outbox.ts";
import { gather } from "../pieces.ts";
import { hasProblem, noteProblem } from "../problems.ts";
import { readBack } from "../sent.ts";
import { cursorOf, stampAt } from "../state.ts";
import { type Transaction, transact } from "./transaction.ts";

export interface Entry {
  seq: number;
  /** When the stream stored it, in nanoseconds. It tells this entry from another stream's of the same number. */
  time: bigint;
  part: string | undefined;
  bytes: Uint8Array;
}

type Parsed = Entry & { whole: Opened | undefined };

/** Applies the entries after the cursor for one turn, and moves the cursor past them. */
function applySome(db: Database, transaction: Transaction, entries: Parsed[]): void {
  let cursor = cursorOf(db);
  let cursorTime: bigint | undefined;
  let next = entries.findIndex(({ seq }) => seq > cursor);
  oneTurn(() => {
    const entry = entries[next++];
    if (!entry) return false;
    const { seq, time, part = "", bytes, whole } = entry;
    if (seq <= cursor) return true;
    if (seq > cursor + 1) skipTo(db, cursor, seq);
    const opened = whole ?? gather(db, part, bytes, Number(time / 1_000_000n));
    for (const refused of transaction.apply(opened, seq)) {
      noteProblem(db, "aside", `entry ${seq} of the stream was set aside: ${refused.reason}`, refused.bytes);
    }
    [cursor, cursorTime] = [seq, time];
    return true;
  });
  if (cursorTime === undefined) return;
  const sql = "UPDATE link SET cursor = ?, cursor_time = ?, clock = max(clock, ?)";
  db.run(sql, cursor, String(cursorTime), stampAt(cursor));
  readBack(db, cursor, entries);
}

/** Gives what to warn of. */
export async function applyEntries(parts: Parts, entries: Entry[]): Promise<string[]> {
  const { db } = parts;
  // Parsed before the write lock is taken.
  const parsed = entries.map((entry) => ({ ...entry, whole: entry.part ? undefined : open(entry.bytes) }));
  const problems: string[] = [];
  await takeTurns(async () => {
    problems.push(...(await transact(parts, (transaction) => applySome(db, transaction, parsed))));
    const cursor = cursorOf(db);
    return entries.some(({ seq }) => seq > cursor);
  });
  return problems;
}

/** What an older Belay set aside, this one may understand. */
export async function retryAside(parts: Parts): Promise<void> {
  const { db } = parts;
  for (const { id } of db.all<{ id: number }>("SELECT id FROM link_problems WHERE kind = 'aside' ORDER BY id")) {
    const bytes = db.get<{ bytes: unknown }>("SELECT bytes FROM link_problems WHERE id = ?", id)?.bytes;
    const opened = bytes instanceof Uint8Array ? open(bytes) : undefined;
    if (!opened?.changes.length) continue;
    await transact(parts, (transaction) => {
      if (transaction.apply(opened).length === 0) db.run("DELETE FROM link_problems WHERE id = ?", id);
    });
  }
  if (hasProblem(db, "overflow")) await db.write(() => askTeam(db));
}
