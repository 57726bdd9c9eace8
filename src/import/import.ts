/** Brings another tool's teams and mail into the hub. A run that is cut short is finished by the next. */
import { messageIdOf } from "../hub/ids.ts";
import { addMember, isMember } from "../hub/local/membership.ts";
import { findHead, insertMessage, receiptStates } from "../hub/local/messages.ts";
import { ensureName, findName, type Kind } from "../hub/local/names.ts";
import type { Parts } from "../hub/local/parts.ts";
import { oneTurn, takeTurns } from "../hub/local/upkeep.ts";
import type { Database } from "../store/database.ts";
import { ledgerOf, prepareLedger, record } from "./ledger.ts";
import { type Mapping, mapNames, nameKey } from "./names.ts";
import type { Skipped, Source, SourceMessage } from "./source.ts";

/** The counts are of what is new. */
export interface Imported {
  members: number;
  rooms: number;
  memberships: number;
  messages: number;
  unread: number;
  renamed: Mapping[];
  /** Names that were an agent in each of several teams, and are now one member. */
  merged: string[];
  skipped: Skipped[];
}

const membershipKey = (team: string, member: string) => JSON.stringify(["membership", team, member]);

/** Works out what is new, and changes nothing. */
function plan(db: Database, { teams, messages }: Source) {
  const recorded = ledgerOf(db);
  const listed = teams.flatMap(({ members }) => members);
  const members = new Set([...listed, ...messages.flatMap(({ from, to }) => [from, to])]);
  const names = mapNames(db, [
    ...Array.from(members, (from) => ({ kind: "member" as const, from })),
    ...teams.map(({ name }) => ({ kind: "room" as const, from: name })),
  ]);
  const nameOf = (kind: Kind, from: string) => (names.get(nameKey(kind, from)) as Mapping).to;
  const isNew = (message: SourceMessage) => {
    const id = messageIdOf(message.key);
    return recorded(id) === undefined && !findHead(db, id);
  };
  const memberships = teams
    .flatMap(({ name, members }) => members.map((member) => ({ team: name, member })))
    .filter(({ team, member }) => recorded(membershipKey(team, member)) === undefined);
  const mail = messages.filter(isNew);
  // A name that was removed since an earlier run comes back only for something new.
  const needed = new Set([
    ...mail.flatMap(({ from, to }) => [nameKey("member", from), nameKey("member", to)]),
    ...memberships.flatMap(({ team, member }) => [nameKey("room", team), nameKey("member", member)]),
  ]);
  const due = [...names].flatMap(([key, mapping]) => (needed.has(key) || recorded(key) === undefined ? mapping : []));
  const added = (kind: Kind) => due.filter((name) => name.kind === kind && !findName(db, name.to)).length;
  const known = (kind: Kind, from: string) => findName(db, nameOf(kind, from))?.id ?? 0;
  const counts = {
    members: added("member"),
    rooms: added("room"),
    memberships: memberships.filter(({ team, member }) => !isMember(db, known("room", team), known("member", member)))
      .length,
    messages: mail.length,
    unread: mail.filter(({ unread }) => unread).length,
  };
  const renamed = [...names.values()].filter(({ from, to }) => from !== to);
  const merged = [...Map.groupBy(listed, (from) => nameOf("member", from))].flatMap(([name, { length }]) =>
    length > 1 ? name : [],
  );
  return { due, memberships, mail, nameOf, isNew, report: { ...counts, renamed, merged } };
}

export async function importSource({ db, bell }: Parts, source: Source, dryRun: boolean): Promise<Imported> {
  if (!dryRun) await db.write(() => prepareLedger(db));
  const { due, memberships, mail, nameOf, isNew, report } = db.snapshot(() => plan(db, source));
  const idOf = (kind: Kind, from: string) => ensureName(db, nameOf(kind, from), kind).id;
  function* steps() {
    for (const { kind, from, to } of due) {
      ensureName(db, to, kind);
      yield record(db, nameKey(kind, from), to);
    }
    for (const { team, member } of memberships) {
      addMember(db, idOf("room", team), idOf("member", member));
      yield record(db, membershipKey(team, member));
    }
    for (const message of mail) {
      // Another run may be under way.
      if (!isNew(message)) continue;
      const [id, to] = [messageIdOf(message.key), idOf("member", message.to)];
      const stored = { id, at: message.at, replyTo: null, thread: null, key: null, hops: 1, body: message.body() };
      const seq = insertMessage(db, idOf("member", message.from), to, stored);
      const state = receiptStates.indexOf(message.unread ? "pending" : "delivered");
      db.run("INSERT INTO receipts (seq, member, state) VALUES (?, ?, ?)", seq, to, state);
      yield record(db, id);
    }
  }
  if (!dryRun) {
    const work = steps();
    await takeTurns(() => db.write(() => oneTurn(() => !work.next().done)));
    bell.ring();
  }
  return { ...report, skipped: source.skipped };
}
