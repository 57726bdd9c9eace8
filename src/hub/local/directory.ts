import type { Database } from "../../store/database.ts";
import type { Member, Room } from "../hub.ts";
import { hopsMax, mayWake } from "./hops.ts";
import { whereabouts } from "./linked.ts";
import { iso } from "./messages.ts";
import { requireName } from "./names.ts";
import type { Parts } from "./parts.ts";
import { likeliest, type MemberRow, memberRows, presenceOf, sighting } from "./presence.ts";

const roomMembers = "(SELECT member FROM memberships WHERE room = ?)";

/** With a room's id, only those of its members. */
function memberships(db: Database, ...room: number[]) {
  return db.all<{ room: string; member: string }>(
    `SELECT r.name AS room, n.name AS member FROM memberships m JOIN names r ON r.id = m.room
     JOIN names n ON n.id = m.member ${room.length > 0 ? `WHERE m.member IN ${roomMembers}` : ""} ORDER BY r.name, n.name`,
    ...room,
  );
}

function describe(parts: Parts, row: MemberRow, rooms: string[], where: ReturnType<typeof whereabouts>): Member {
  const mail = parts.db.get<{ unread: number; waking: number; oldest: number | null }>(
    `SELECT count(*) AS unread, total(${mayWake}) AS waking, min(m.at) AS oldest FROM receipts r
     CROSS JOIN messages m USING (seq) JOIN names n ON n.id = r.member WHERE r.member = +? AND r.state = 0`,
    hopsMax(parts.config),
    row.id,
  );
  const offered = parts.db.get<{ unseen: number }>(
    `SELECT count(DISTINCT seq) AS unseen FROM offers o CROSS JOIN receipts r USING (seq, member)
     WHERE o.member = ? AND o.open AND r.state = 1`,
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
    unseen: offered?.unseen ?? 0,
    oldestUnreadAt: iso(mail?.oldest ?? null),
    rooms,
    instance,
    ...rest,
  };
}

export function who(parts: Parts, roomName?: string): Member[] {
  const { db } = parts;
  const room = roomName === undefined ? [] : [requireName(db, roomName, "room").id];
  const joined = Map.groupBy(memberships(db, ...room), ({ member }) => member);
  const where = whereabouts(db);
  return db
    .all<MemberRow>(`${memberRows} ${room.length > 0 ? `AND id IN ${roomMembers}` : ""} ORDER BY name`, ...room)
    .map((row) => describe(parts, row, joined.get(row.name)?.map((entry) => entry.room) ?? [], where));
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
