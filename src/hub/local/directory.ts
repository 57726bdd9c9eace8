import type { Database } from "../../store/database.ts";
import type { Activity, Member, Room } from "../hub.ts";
import { presenceMs } from "../limits.ts";
import { hopsMax, mayWake } from "./hops.ts";
import { iso } from "./messages.ts";
import { type NameRow, nameColumns, requireName } from "./names.ts";
import { readNoted } from "./noted.ts";
import type { Parts } from "./parts.ts";
import { liveStream } from "./streams.ts";

interface MemberRow extends NameRow {
  state: Activity["state"] | null;
  reason: string | null;
  state_at: number;
}

function memberships(db: Database) {
  return db.all<{ room: string; member: string }>(
    `SELECT r.name AS room, n.name AS member FROM memberships m
     JOIN names r ON r.id = m.room JOIN names n ON n.id = m.member ORDER BY r.name, n.name`,
  );
}

function describe(parts: Parts, row: MemberRow, rooms: string[]): Member {
  const stream = liveStream(parts, row.id);
  const mail = parts.db.get<{ unread: number; waking: number; oldest: number | null }>(
    `SELECT count(*) AS unread, total(${mayWake}) AS waking, min(m.at) AS oldest FROM receipts r
     CROSS JOIN messages m USING (seq) JOIN names n ON n.id = r.member WHERE r.member = +? AND r.state = 0`,
    hopsMax(parts.config),
    row.id,
  );
  const noted = row.host ? readNoted(parts.state, row.name) : undefined;
  const { host, state, reason, state_at } = { ...row, ...(noted && { ...noted, reason: null, state_at: noted.at }) };
  return {
    name: row.name,
    human: row.human === 1,
    online: stream !== undefined || Date.now() - (row.seen_at ?? 0) < presenceMs,
    listening: stream !== undefined,
    unread: mail?.unread ?? 0,
    waking: mail?.waking ?? 0,
    oldestUnreadAt: iso(mail?.oldest ?? null),
    rooms,
    instance: stream?.instance ?? null,
    lastSeenAt: iso(stream ? Date.now() : row.seen_at),
    activity: host && state ? { host, state, ...(reason ? { reason } : {}), since: iso(state_at) } : null,
  };
}

export function who(parts: Parts, roomName?: string): Member[] {
  const { db } = parts;
  const room = roomName === undefined ? undefined : requireName(db, roomName, "room").name;
  const joined = Map.groupBy(memberships(db), ({ member }) => member);
  return db
    .all<MemberRow>(
      `SELECT ${nameColumns}, state, reason, state_at FROM names n WHERE kind = 'member' AND NOT removed ORDER BY name`,
    )
    .flatMap((row) => {
      const rooms = joined.get(row.name)?.map((entry) => entry.room) ?? [];
      return room === undefined || rooms.includes(room) ? [describe(parts, row, rooms)] : [];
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
