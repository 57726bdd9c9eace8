/** Makes the names and memberships in the store what the facts say. */
import { addName, findName, type Kind, type NameRow, retire } from "../../hub/local/names.ts";
import { hasPending } from "../../hub/local/queue.ts";
import { revive } from "../../hub/local/receipts.ts";
import type { Database } from "../../store/database.ts";
import type { Fact } from "../changes.ts";
import { noteProblem } from "../problems.ts";
import { isCatchingUp } from "../state.ts";
import { factOf, merge, removedAt, say, spelling, standing } from "./facts.ts";
import { movedName, takeRoom } from "./moves.ts";

function settleMembership(db: Database, roomName: string, memberName: string): void {
  const [room, member] = [findName(db, roomName), findName(db, memberName)];
  if (room?.kind !== "room" || member?.kind !== "member") return;
  const { value = "", stamp = 0 } = factOf(db, "membership", roomName, memberName) ?? {};
  if (value && stamp >= Math.max(removedAt(db, "room", roomName), removedAt(db, "member", memberName))) {
    db.run("REPLACE INTO memberships VALUES (?, ?, nullif(?, 'default'))", room.id, member.id, value);
  } else {
    db.run("DELETE FROM memberships WHERE room = ? AND member = ?", room.id, member.id);
  }
}

function settleMemberships(db: Database, name: string): void {
  const sql = "SELECT name, member FROM link_facts WHERE (name = ?1 OR member = ?1) AND about = 'membership'";
  for (const fact of db.all<Fact>(sql, name)) settleMembership(db, fact.name, fact.member);
}

/** A member that is owed mail which its remover did not know of comes back, with that mail and no rooms. */
function restore(db: Database, name: string): void {
  say(db, { type: "member", name, member: "", value: name, stamp: removedAt(db, "member", name) });
}

function settleName(db: Database, kind: Kind, name: string): void {
  if (spelling(db, kind, name) === undefined) {
    const row = findName(db, name);
    if (row?.kind !== kind) return;
    if (kind === "member" && hasPending(db, row.id)) restore(db, row.name);
    else retire(db, row.id);
  }
  if (spelling(db, "member", name) !== undefined && spelling(db, "room", name) !== undefined) {
    // The member may turn out to have been removed long ago, and a room that has moved cannot move back.
    if (findName(db, name)?.kind === "room" && isCatchingUp(db)) return;
    const move = { type: "room-moved", name, member: "", value: "", stamp: 0 } as const;
    if (applyFact(db, move)) say(db, move);
    else currentRoom(db, name);
  }
  const spelled = spelling(db, kind, name);
  if (spelled === undefined) return;
  const known = findName(db, name);
  const { id } = known ?? addName(db, spelled, kind);
  const trait = (type: "human" | "notify") => (kind === "member" ? standing(db, kind, type, name) : undefined);
  const sql = "UPDATE names SET name = ?, human = ?, notify = ? WHERE id = ?";
  db.run(sql, spelled, Number(trait("human") !== undefined), trait("notify") ?? "all", id);
  if (!known) settleMemberships(db, name);
}

/** The room that a name stands for now. Whatever is still under a name that a room gave up is moved on the way. */
function currentRoom(db: Database, name: string): string {
  if (!factOf(db, "room-moved", name)) return name;
  const next = currentRoom(db, movedName(name));
  const { facts, id } = takeRoom(db, name, next);
  for (const fact of facts) applyFact(db, fact);
  // The next name may be a member's too.
  const heir = currentRoom(db, next);
  const room = findName(db, heir);
  if (id !== undefined && room?.kind === "room") db.run("UPDATE messages SET target = ? WHERE target = ?", room.id, id);
  return heir;
}

function addressed(db: Database, fact: Fact): Fact {
  if (fact.type !== "room" && fact.type !== "room-removed" && fact.type !== "membership") return fact;
  if (!factOf(db, "room-moved", fact.name)) return fact;
  const name = currentRoom(db, fact.name);
  return fact.type === "room" ? { ...fact, name, value: name } : { ...fact, name };
}

/** Gives whether it was news. */
export function applyFact(db: Database, incoming: Fact): boolean {
  const fact = addressed(db, incoming);
  if (!merge(db, fact)) return false;
  const { type, name } = fact;
  if (type === "membership") settleMembership(db, name, fact.member);
  else if (type === "room-moved") {
    const room = currentRoom(db, name);
    noteProblem(db, "moved", `"${name}" was a member on one machine and a room on another: the room is now "${room}"`);
  } else settleName(db, type.startsWith("room") ? "room" : "member", name);
  if (type.endsWith("-removed")) settleMemberships(db, name);
  return true;
}

/** The row for a name in a message. It is a removed one if the name has been removed, and is made if need be. */
export function rowFor(db: Database, kind: Kind, typed: string): NameRow {
  const current = () => (kind === "room" ? currentRoom(db, typed) : typed);
  const known = findName(db, current());
  if (known?.kind === kind) return known;
  // After a gap, a message may be the first word of a name.
  applyFact(db, { type: kind, name: typed, member: "", value: typed, stamp: 0 });
  const name = current();
  const sql = "SELECT * FROM names WHERE name = ? AND kind = ? ORDER BY removed, id DESC";
  if (!db.get(sql, name, kind)) db.run("INSERT INTO names (name, kind, removed) VALUES (?, ?, 1)", name, kind);
  return db.get(sql, name, kind) as NameRow;
}

/** The row for a member that is owed mail. It is a removed one only while the member waits for `settleWaiting`. */
export function recipient(db: Database, name: string): NameRow {
  const known = findName(db, name);
  if (known?.kind === "member") return known;
  restore(db, name);
  settleName(db, "member", name);
  return rowFor(db, "member", name);
}

/** Ends a catch-up: a member that waited behind a room of this machine's, and still exists, takes its name and mail. */
export function settleWaiting(db: Database): void {
  const waiting = `SELECT name FROM link_facts f WHERE about = 'member'
    AND NOT EXISTS (SELECT 1 FROM names WHERE name = f.name AND kind = 'member' AND NOT removed)`;
  for (const { name } of db.all<Fact>(waiting)) settleName(db, "member", name);
  const owed = `SELECT seq, id, name FROM names CROSS JOIN receipts r INDEXED BY receipts_pending ON member = id
    WHERE removed AND r.state = 0 ORDER BY seq`;
  for (const { seq, id, name } of db.all<NameRow & { seq: number }>(owed)) {
    const member = recipient(db, name).id;
    db.run("UPDATE receipts SET member = ? WHERE seq = ? AND member = ?", member, seq, id);
    revive(db, member, seq);
  }
}
