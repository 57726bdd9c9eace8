import { type UnknownError, UnknownNameError, UsageError } from "../../errors.ts";
import type { Database } from "../../store/database.ts";
import { asFlag } from "../../text/as-flag.ts";
import { quoted } from "../../text/escape.ts";
import { didYouMean } from "../../text/suggest.ts";
import type { Actor, NotifyLevel } from "../hub.ts";
import { sameName, systemName } from "../names.ts";

export type Kind = "member" | "room";

export interface NameRow {
  id: number;
  name: string;
  kind: Kind | "system";
  human: number;
  notify: NotifyLevel;
  seen_at: number | null;
  host: string | null;
  hops: number;
  hops_at: number;
  hops_spent: number;
  freed_seq: number;
  loop_told: number;
}

export const nameColumns =
  "n.id, n.name, n.kind, n.human, n.notify, n.seen_at, n.host, n.hops, n.hops_at, n.hops_spent, n.freed_seq, n.loop_told";

export function findName(db: Database, name: string): NameRow | undefined {
  return db.get(`SELECT ${nameColumns} FROM names n WHERE name = ? AND NOT removed`, name);
}

export function unknownName(db: Database, name: string, kind?: Kind): UnknownError {
  const known = db.all<NameRow>("SELECT name, kind FROM names WHERE NOT removed AND kind != 'system'");
  const near = didYouMean(
    name,
    known.filter((row) => !kind || row.kind === kind).map((row) => row.name),
  );
  const shown = quoted(name);
  if (kind === "room")
    return new UnknownNameError(`there is no room ${shown}`, { hint: `${near}See: belay hub rooms` });
  const next = kind ? `To register it: belay hub join ${asFlag(name)}` : "See: belay hub who, belay hub rooms";
  return new UnknownNameError(`nobody is named ${shown}`, { hint: near + next });
}

function checkKind(row: NameRow, kind?: Kind): NameRow {
  if (row.kind === "system") throw reserved();
  if (!kind || row.kind === kind) return row;
  throw new UsageError(`"${row.name}" is a ${row.kind}, not a ${kind}`, {
    hint: "members and rooms share one namespace. See: belay hub who, belay hub rooms",
  });
}

function reserved(): UsageError {
  return new UsageError(`"${systemName}" only signs Belay's own notices`, { hint: "use another name" });
}

export function requireName(db: Database, name: string, kind?: Kind): NameRow {
  const row = findName(db, name);
  if (!row) throw unknownName(db, name, kind);
  return checkKind(row, kind);
}

export function memberOf(db: Database, me: Actor): NameRow {
  return requireName(db, me.name, "member");
}

export function addName(db: Database, name: string, kind: NameRow["kind"]): NameRow {
  db.run("INSERT INTO names (name, kind) VALUES (?, ?)", name, kind);
  return findName(db, name) as NameRow;
}

export function ensureName(db: Database, name: string, kind: Kind): NameRow {
  if (sameName(name, systemName)) throw reserved();
  return checkKind(findName(db, name) ?? addName(db, name, kind), kind);
}

export function systemSender(db: Database): NameRow {
  return findName(db, systemName) ?? addName(db, systemName, "system");
}

export function retire(db: Database, id: number): void {
  db.run("UPDATE names SET removed = 1 WHERE id = ?", id);
  db.run("DELETE FROM memberships WHERE ? IN (room, member)", id);
  for (const table of ["claims", "streams", "offers", "bindings"]) db.run(`DELETE FROM ${table} WHERE member = ?`, id);
}
