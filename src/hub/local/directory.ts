import type { Database } from "../../store/database.ts";
import { iso, wallMs } from "../../time.ts";
import type { Blocked, Member, Room } from "../hub.ts";
import { leaseMs } from "../limits.ts";
import { blockedStates } from "../states.ts";
import { ownedTasks } from "../tasks/glance.ts";
import { backlogOf } from "./backlog.ts";
import { hopsMax } from "./hops.ts";
import { isLinked, whereabouts } from "./linked.ts";
import { requireHead } from "./messages.ts";
import { requireName } from "./names.ts";
import type { Parts } from "./parts.ts";
import { likeliest, type MemberRow, memberRows, type Presence, presenceOf, presenceRow } from "./presence.ts";

const roomMembers = "(SELECT member FROM memberships WHERE room = ?)";

/** With a room's id, only those of its members. */
function memberships(db: Database, ...room: number[]) {
  return db.all<{ room: string; member: string }>(
    `SELECT r.name AS room, n.name AS member FROM memberships m JOIN names r ON r.id = m.room
     JOIN names n ON n.id = m.member ${room.length > 0 ? `WHERE m.member IN ${roomMembers}` : ""} ORDER BY r.name, n.name`,
    ...room,
  );
}

type Whereabouts = ReturnType<typeof whereabouts>;

function locate(parts: Parts, row: MemberRow, where: Whereabouts): Presence {
  const seen = presenceRow(parts, row);
  const machine = seen.listening || seen.seen_at || seen.host ? where.machine : null;
  const here = { ...presenceOf(seen), instance: seen.instance, machine, remote: false };
  return likeliest(here, where.elsewhere.get(row.name.toLowerCase()));
}

/** How far back to look for mail that another machine has handed to an idle agent. */
const recentMessagesMax = 1_000;

function countUnseen(db: Database, member: number, { remote, state, since }: Presence): number {
  const count = (sql: string, ...values: number[]) => db.get<{ n: number }>(sql, member, ...values)?.n ?? 0;
  if (!remote) {
    return count(`SELECT count(DISTINCT seq) AS n FROM offers o CROSS JOIN receipts r USING (seq, member)
      WHERE o.member = +? AND o.open AND r.state = 1`);
  }
  if (state !== "idle") return 0;
  // Offers are not linked. What was sent since it went idle and is not seen will start a turn soon, or never.
  return count(
    `SELECT count(*) AS n FROM receipts r CROSS JOIN messages m USING (seq) WHERE r.member = +? AND r.state = 1
     AND m.at > ? AND r.seq > (SELECT max(seq) FROM messages) - ?`,
    Math.max(Date.parse(since ?? "") || 0, wallMs() - leaseMs),
    recentMessagesMax,
  );
}

function describe(parts: Parts, row: MemberRow, rooms: string[], tasks: string[], where: Whereabouts): Member {
  const { unread, waking, oldestAt } = backlogOf(parts.db, row, hopsMax(parts.config));
  const presence = locate(parts, row, where);
  const { online, listening, instance, ...rest } = presence;
  return {
    name: row.name,
    human: row.human === 1,
    online,
    listening,
    unread,
    waking,
    unseen: countUnseen(parts.db, row.id, presence),
    oldestUnreadAt: iso(oldestAt),
    tasks,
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
  const owned = ownedTasks(db);
  return db
    .all<MemberRow>(`${memberRows} ${room.length > 0 ? `AND id IN ${roomMembers}` : ""} ORDER BY name`, ...room)
    .map((row) =>
      describe(
        parts,
        row,
        joined.get(row.name)?.map((entry) => entry.room) ?? [],
        owned.get(row.name.toLowerCase()) ?? [],
        where,
      ),
    );
}

/** Every send asks, so it counts no mail, and looks closely only at names whose stored state is a blocked one. */
export function blocked(parts: Parts, id: string): Blocked[] {
  const { db } = parts;
  const stored = `state IN (${blockedStates.map((state) => `'${state}'`).join()})`;
  const elsewhere = isLinked(db) ? `OR name IN (SELECT name FROM link_presence WHERE ${stored})` : "";
  const rows = db.all<MemberRow>(
    `${memberRows} AND id IN (SELECT member FROM receipts WHERE seq = ?) AND (${stored} ${elsewhere}) ORDER BY name`,
    requireHead(db, id).seq,
  );
  if (rows.length === 0) return [];
  const where = whereabouts(db);
  return rows.flatMap((row) => {
    const { state: exact, reason } = locate(parts, row, where);
    const state = blockedStates.find((one) => one === exact);
    return state ? { name: row.name, state, reason } : [];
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
