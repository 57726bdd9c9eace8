/** Facts about names and rooms. Machines that have met the same facts, in any order, hold the same ones. */
import type { Kind } from "../../hub/local/names.ts";
import type { Database } from "../../store/database.ts";
import type { Fact } from "../changes.ts";

type Word = Pick<Fact, "value" | "stamp">;

export function factOf(db: Database, type: Fact["type"], name: string, member = ""): Word | undefined {
  return db.get("SELECT value, stamp FROM link_facts WHERE name = ? AND about = ? AND member = ?", name, type, member);
}

/** Gives whether it is news. */
export function merge(db: Database, { type, name, member, value, stamp }: Fact): boolean {
  const sql = `INSERT INTO link_facts VALUES (?, ?, ?, ?, ?) ON CONFLICT (name, about, member)
    DO UPDATE SET value = excluded.value, stamp = excluded.stamp WHERE (excluded.stamp, excluded.value) > (stamp, value)`;
  return db.run(sql, type, name, member, value, stamp) > 0;
}

/** Merges a fact of this machine's own, and queues it for the others. */
export function say(db: Database, { type, name, member, value, stamp }: Fact): void {
  const sql = "INSERT INTO link_queue (about, name, member, value, stamp) VALUES (?, ?, ?, ?, ?)";
  db.run(sql, type, name, member, value, stamp);
}

export function removedAt(db: Database, kind: Kind, name: string): number {
  return factOf(db, `${kind}-removed`, name)?.stamp ?? 0;
}

/** A fact's value, unless its name has been removed since. */
export function standing(db: Database, kind: Kind, type: Fact["type"], name: string): string | undefined {
  const fact = factOf(db, type, name);
  return fact && fact.stamp >= removedAt(db, kind, name) ? fact.value : undefined;
}

/** The name's spelling, if it exists. */
export function spelling(db: Database, kind: Kind, name: string): string | undefined {
  return standing(db, kind, kind, name);
}
