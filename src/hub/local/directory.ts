import type { Database } from "../../store/database.ts";
import type { Member, Room } from "../hub.ts";
import { hopsMax, mayWake } from "./hops.ts";
import { whereabouts } from "./linked.ts";
import { iso } from "./messages.ts";
import { requireName } from "./names.ts";
import type { Parts } from "./parts.ts";
import { likeliest, type MemberRow, memberRows, presenceOf, sighting } from "./presence.ts";

function memberships(db: Database) {
  return db.all<{ room: string; member: string }>(
    `SELECT r.name AS room, n.name AS member FROM memberships m
     JOIN names r ON r.id = m.room JOIN names n ON n.id = m.member ORDER BY r.name, n.name`,
  );
}

function describe(parts: Parts, row: MemberRow, rooms: string[], where: ReturnType<typeof whereabouts>): Member {
  const mail = parts.db.get<{ unread: number; waking: number; oldest: number | null }>(
    `SELECT count(*) AS unread, total(${mayWake}) AS waking, min(m.at) AS oldest FROM receipts r
     CROSS JOIN messages m USING (seq) JOIN names n ON n.id = r.member WHERE r.member = +? AND r.state = 0`,
    hopsMax(parts.config),
    row.id,
  );
  const seen = sighting(parts, row);
  const machine = seen.listening || seen.seen_at || seen.host ? where.machine : null;
  const here = { ...presenceOf(seen), instance: seen.instance, machine, remote: false };
  const { online, listening, instance, ...rest } = likeliest(here, where.elsewhere.get(row.name.toLowerCase()));
  return {
    name: row.name,
    human: row.human === 1,
    online,
    listening,
    unread: mail?.unread ?? 0,
    waking: mail?.waking ?? 0,
    oldestUnreadAt: iso(mail?.oldest ?? null),
    rooms,
    instance,
    ...rest,
  };
}

export function who(parts: Parts, roomName?: string): Member[] {
  const { db } = parts;
  const room = roomName === undefined ? undefined : requireName(db, roomName, "room").name;
  const joined = Map.groupBy(memberships(db), ({ member }) => member);
  const where = whereabouts(db);
  return db.all<MemberRow>(`${memberRows} ORDER BY name`).flatMap((row) => {
    const rooms = joined.get(row.name)?.map((entry) => entry.room) ?? [];
    return room === undefined || rooms.includes(room) ? [describe(parts, row, rooms, where)] : [];
  });
}

export function rooms(db: Database): Room[] {
  const joined = Map.groupBy(memberships(db), ({ room }) => room);
  return db
    .all<{ name: string; last: number | null }>(
      `SELECT name, (SELECT at FROM messages WHERE target = n.id ORDER BY seq DESC LIMIT 1) AS last
       FROM names n WHERE kind = 'room' AND NOT removed ORDER BY name`,
    )
    .map(({ name, last }) => ({
      name,
      members: joined.get(name)?.map(({ member }) => member) ?? [],
      lastPostAt: iso(last),
    }));
}
