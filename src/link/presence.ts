/** Who is on which machine. It is transient, so it goes beside the stream, and each machine repeats it. */

import * as v from "valibot";
import { silentMsMax } from "../hub/local/linked.ts";
import type { Parts } from "../hub/local/parts.ts";
import { type MemberRow, memberRows, presenceOf, presenceRow } from "../hub/local/presence.ts";
import { basicStates } from "../hub/states.ts";
import { type Database, unsynced } from "../store/database.ts";
import { wallMs } from "../time.ts";
import { Machine, TeamName, wireVersion } from "./changes.ts";

/** The most recently seen so many, with short texts, fit in one NATS message. */
const membersMax = 1_000;
const textCharactersMax = 200;

const Time = v.nullable(v.pipe(v.number(), v.safeInteger()));
const Text = v.nullable(
  v.pipe(
    v.string(),
    v.transform((text) => text.slice(0, textCharactersMax)),
  ),
);

const Sighted = v.object({
  name: TeamName,
  listening: v.boolean(),
  seen_at: Time,
  host: Text,
  state: v.nullable(v.picklist(basicStates)),
  reason: Text,
  state_at: Time,
});

export const Announcement = v.object({
  v: v.literal(wireVersion),
  machine: Machine,
  /** By the clock that the members' times are from, so that the listener can put them on its own. */
  now: v.pipe(v.number(), v.safeInteger()),
  leaving: v.boolean(),
  members: v.pipe(v.array(Sighted), v.maxLength(membersMax)),
});
export type Announcement = v.InferOutput<typeof Announcement>;

export function membersHere(parts: Parts): Announcement["members"] {
  const sql = `${memberRows} AND (seen_at OR host IS NOT NULL OR id IN (SELECT member FROM streams))
    ORDER BY seen_at DESC LIMIT +?`;
  return parts.db.all<MemberRow>(sql, membersMax).flatMap((row) => {
    const seen = presenceRow(parts, row);
    const { state, reason, since } = presenceOf(seen);
    // Said outright, since a machine that runs an older Belay knows nothing of leases.
    const unknown = state === "unknown" && { state: null, reason, state_at: Date.parse(since ?? "") };
    const checked = v.safeParse(Sighted, { name: row.name, ...seen, ...unknown });
    return checked.success ? checked.output : [];
  });
}

/** What is worth saying at once. When each was last heard from, and so their order, can wait for the next repeat. */
export function newsOf(members: Announcement["members"]): string {
  return JSON.stringify(members.map(({ seen_at, ...news }) => JSON.stringify(news)).sort());
}

/** `changed` is false if the members are as last heard. */
export async function hear(
  db: Database,
  { machine, now, leaving, members }: Announcement,
  changed: boolean,
): Promise<void> {
  const skew = wallMs() - now;
  await db.write(() => {
    const heardAt = wallMs() - (leaving ? silentMsMax : 0);
    db.run("REPLACE INTO link_machines VALUES (?, ?, ?)", machine.id, machine.name, heardAt);
    if (!changed) return;
    db.run("DELETE FROM link_presence WHERE machine = ?", machine.id);
    for (const { name, listening, seen_at, host, state, reason, state_at } of members) {
      const values = [Number(listening), seen_at && seen_at + skew, host, state, reason, state_at && state_at + skew];
      db.run("REPLACE INTO link_presence VALUES (?, ?, ?, ?, ?, ?, ?, ?)", name, machine.id, ...values);
    }
  }, unsynced);
}

export async function loseTouch(db: Database): Promise<void> {
  await db.write(
    () => db.run("UPDATE link_machines SET heard_at = min(heard_at, ?)", wallMs() - silentMsMax),
    unsynced,
  );
}

/** Where a name was registered or sent from stands in for a machine that has not been heard. */
export function noteHome(db: Database, name: string, machine: Machine): void {
  db.run("INSERT OR IGNORE INTO link_machines (id, label) VALUES (?, ?)", machine.id, machine.name);
  const sql = `INSERT INTO link_presence (name, machine) SELECT ?1, ?2
    WHERE NOT EXISTS (SELECT 1 FROM link_presence WHERE name = ?1)`;
  db.run(sql, name, machine.id);
}
