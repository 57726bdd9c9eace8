/** Another tool's names may be any text, differ only in case, or serve both a team and an agent. Belay's may not. */
import { findName, type Kind } from "../hub/local/names.ts";
import { nameCharactersMax, namePattern, systemName } from "../hub/names.ts";
import type { Database } from "../store/database.ts";
import { ledgerOf } from "./ledger.ts";

export interface Mapping {
  kind: Kind;
  from: string;
  to: string;
}

export const nameKey = (kind: Kind, from: string) => JSON.stringify([kind, from]);

/** Leaves room for `-room` and a number. */
const stemCharactersMax = nameCharactersMax - 12;

function stemOf(kind: Kind, from: string): string {
  const words = from
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .match(/[\w.-]+/g);
  return words?.join("-").slice(0, stemCharactersMax) ?? (kind === "room" ? "team" : "agent");
}

/** A name keeps what an earlier run gave it, or else stays as it is if it can. Those listed first have first pick. */
export function mapNames(db: Database, wanted: Omit<Mapping, "to">[]): Map<string, Mapping> {
  const recorded = ledgerOf(db);
  const mappings = new Map<string, Mapping>();
  const taken = new Set([systemName]);
  const give = (kind: Kind, from: string, to: string | undefined) => {
    if (mappings.has(nameKey(kind, from)) || to === undefined || !namePattern.test(to)) return;
    if (taken.has(to.toLowerCase()) || (findName(db, to)?.kind ?? kind) !== kind) return;
    taken.add(to.toLowerCase());
    mappings.set(nameKey(kind, from), { kind, from, to });
  };
  for (const { kind, from } of wanted) give(kind, from, recorded(nameKey(kind, from)));
  for (const { kind, from } of wanted) give(kind, from, from);
  const tries = new Map<string, number>();
  for (const { kind, from } of wanted) {
    const stem = stemOf(kind, from) + (kind === "room" && namePattern.test(from) ? "-room" : "");
    while (!mappings.has(nameKey(kind, from))) {
      const count = (tries.get(stem) ?? 0) + 1;
      tries.set(stem, count);
      const to = count === 1 ? stem : `${stem}-${count}`;
      // A name that is made up here is never someone else's inbox.
      if (!findName(db, to)) give(kind, from, to);
    }
  }
  return mappings;
}
