/** What the hub must know of a link to other machines, whose tables only a linked store has. */

import type { Database } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import { type Presence, type PresenceRow, presenceOf } from "./presence.ts";

export function isLinked(db: Database): boolean {
  return db.get("SELECT 1 FROM sqlite_master WHERE name = 'link'") !== undefined;
}

/** The oldest message that other machines have yet to get. */
export function firstUnsent(db: Database): number | undefined {
  if (!isLinked(db)) return undefined;
  return db.get<{ seq: number | null }>("SELECT min(seq) AS seq FROM link_queue")?.seq ?? undefined;
}

/** Machines say every few seconds who is on them. One that has been silent for this long is out of reach. */
export const silentMsMax = 15_000;

interface Row extends PresenceRow {
  name: string;
  label: string;
  heard_at: number;
}

/** This machine's name in the team, and by lower-case name what the others last said of each member. */
export function whereabouts(db: Database): { machine: string | null; elsewhere: Map<string, Presence[]> } {
  if (!isLinked(db)) return { machine: null, elsewhere: new Map() };
  const rows = db.all<Row>("SELECT p.*, label, heard_at FROM link_presence p JOIN link_machines m ON m.id = p.machine");
  const presence = (row: Row): Presence => {
    const reached = Math.abs(wallMs() - row.heard_at) < silentMsMax;
    const seen = presenceOf({
      ...row,
      seen_at: row.listening ? row.heard_at : row.seen_at,
      listening: reached && row.listening,
    });
    // An instance holds a pid, which means nothing here.
    return { ...seen, online: reached && seen.online, instance: null, machine: row.label, remote: true };
  };
  const byName = Map.groupBy(rows, ({ name }) => name.toLowerCase());
  return {
    machine: db.get<{ label: string }>("SELECT label FROM link")?.label ?? null,
    elsewhere: new Map([...byName].map(([name, rows]) => [name, rows.map(presence)])),
  };
}

/** Whether another machine has said that an agent of this name runs, or ran, there. */
export function hasAgentElsewhere(db: Database, name: string): boolean {
  return isLinked(db) && db.get("SELECT 1 FROM link_presence WHERE name = ? AND host IS NOT NULL", name) !== undefined;
}
