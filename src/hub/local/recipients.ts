import type { Database } from "../../store/database.ts";
import { mentionsIn, resolveMention } from "../names.ts";
import { addMember } from "./membership.ts";
import { findName, type NameRow, nameColumns } from "./names.ts";

/** With more mentions than this, reading every name once is quicker than asking for each spelling. */
const lookUpsMax = 200;

function nameFinder(db: Database, mentions: number): (spelling: string) => NameRow | undefined {
  if (mentions <= lookUpsMax) return (spelling) => findName(db, spelling);
  const rows = db.all<NameRow>(`SELECT ${nameColumns} FROM names n WHERE NOT removed`);
  const byName = new Map(rows.map((row) => [row.name.toLowerCase(), row]));
  return (spelling) => byName.get(spelling);
}

function mentioned(db: Database, body: string): NameRow[] {
  if (!body.includes("@")) return [];
  const mentions = mentionsIn(body);
  const find = nameFinder(db, mentions.length);
  const rows = new Set(mentions.map((mention) => resolveMention(mention, find)));
  return [...rows].filter((row) => row?.kind === "member") as NameRow[];
}

function roomAudience(db: Database, room: NameRow, sender: NameRow, body: string): NameRow[] {
  const named = mentioned(db, body);
  // People join a room by touching it.
  for (const member of [sender, ...named]) if (member.human) addMember(db, room.id, member.id);
  const ids = new Set(named.map(({ id }) => id));
  return db
    .all<NameRow & { level: string }>(
      `SELECT ${nameColumns}, coalesce(m.notify, n.notify) AS level
       FROM memberships m JOIN names n ON n.id = m.member WHERE m.room = +?`,
      room.id,
    )
    .filter(({ id, level }) => id !== sender.id && (level === "all" || ids.has(id)));
}

/** Who is owed a message. `answered` is the author of the message that it replies to. */
export function recipients(db: Database, sender: NameRow, target: NameRow, body: string, answered?: number): NameRow[] {
  const owed = target.kind === "room" ? roomAudience(db, target, sender, body) : [target];
  if (answered === undefined || answered === sender.id || owed.some(({ id }) => id === answered)) return owed;
  const author = db.get<NameRow>(
    `SELECT ${nameColumns} FROM names n WHERE id = ? AND kind = 'member' AND NOT removed`,
    answered,
  );
  return author ? [...owed, author] : owed;
}
