import type { Config } from "../../config/load.ts";
import { RefusedError, UsageError } from "../../errors.ts";
import { type Database, unsynced } from "../../store/database.ts";
import { LockedError } from "../../store/waiting.ts";
import { wallMs } from "../../time.ts";
import type { Actor, Membership, NotifyLevel } from "../hub.ts";
import { looksHuman } from "../names.ts";
import { hasAgentElsewhere } from "./linked.ts";
import { ensureName, findName, type NameRow, requireName } from "./names.ts";

/** Presence is written at most this often, so that most reads write nothing. */
const presenceStepMs = 30_000;

function configuredRooms(config: Config, name: string): string[] {
  const key = name.toLowerCase();
  return (config.members && Object.hasOwn(config.members, key) && config.members[key]?.rooms) || [];
}

export function isMember(db: Database, room: number, member: number): boolean {
  return db.get("SELECT 1 FROM memberships WHERE room = ? AND member = ?", room, member) !== undefined;
}

/** Gives whether it was not in the room before. */
export function addMember(db: Database, room: number, member: number): boolean {
  return db.run("INSERT OR IGNORE INTO memberships (room, member) VALUES (?, ?)", room, member) > 0;
}

export function joinRooms(db: Database, member: NameRow, rooms: string[]): void {
  for (const room of rooms) addMember(db, ensureName(db, room, "room").id, member.id);
}

function presenceIsDue(member: Pick<NameRow, "seen_at">): boolean {
  return Math.abs(wallMs() - (member.seen_at ?? 0)) > presenceStepMs;
}

/** Registers the name if it is new, marks it present, and rejoins its rooms from the config. */
export function connect(db: Database, config: Config, actor: Actor): NameRow {
  const member = ensureName(db, actor.name, "member");
  const human = member.human || Number(actor.human === true || looksHuman(actor.name));
  if (actor.human && !member.human && (member.host !== null || hasAgentElsewhere(db, member.name))) {
    // A person's mail is never held back as a loop, and frees everyone else's.
    throw new RefusedError(`"${member.name}" is an agent's name, and cannot become a person's`, {
      hint: `use another name with --as, or free this one on the hub's machine: belay hub remove ${member.name}`,
    });
  }
  if (human !== member.human || presenceIsDue(member)) {
    db.run("UPDATE names SET human = ?, seen_at = ? WHERE id = ?", human, wallMs(), member.id);
  }
  try {
    joinRooms(db, member, configuredRooms(config, member.name));
  } catch (cause) {
    if (!(cause instanceof UsageError)) throw cause;
    const hint = `correct members.${member.name}.rooms in the config`;
    throw new UsageError(cause.message, { hint, cause });
  }
  return { ...member, human };
}

/** As `connect`, for a name that must be known already. Takes the write lock only if something would change. */
export async function reconnect(db: Database, config: Config, actor: Actor): Promise<NameRow> {
  const member = requireName(db, actor.name, "member");
  const upToDate =
    (member.human || !actor.human) &&
    configuredRooms(config, member.name).every((room) => isMember(db, findName(db, room)?.id ?? 0, member.id));
  if (!upToDate) return db.write(() => connect(db, config, actor), unsynced);
  if (!presenceIsDue(member)) return member;
  // Presence is not worth holding up a read for: the next one will write it.
  return db
    .write(() => connect(db, config, actor), { ...unsynced, signal: AbortSignal.abort() })
    .catch((error) => {
      if (error instanceof LockedError) return member;
      throw error;
    });
}

export function leaveRooms(db: Database, member: NameRow, rooms: string[]): void {
  for (const room of rooms) {
    db.run("DELETE FROM memberships WHERE room = ? AND member = ?", requireName(db, room, "room").id, member.id);
  }
}

export function setNotify(db: Database, member: NameRow, level: NotifyLevel, roomName: string | undefined): void {
  if (roomName === undefined) {
    db.run("UPDATE names SET notify = ? WHERE id = ?", level, member.id);
    return;
  }
  const room = requireName(db, roomName, "room");
  if (db.run("UPDATE memberships SET notify = ? WHERE room = ? AND member = ?", level, room.id, member.id) > 0) return;
  throw new UsageError(`${member.name} is not in "${room.name}"`, {
    hint: `join it first: belay hub join ${room.name}`,
  });
}

export function membershipOf(db: Database, name: string): Membership {
  const member = requireName(db, name, "member");
  const rooms = db.all<Membership["rooms"][number]>(
    `SELECT r.name, coalesce(m.notify, ?) AS notify FROM memberships m JOIN names r ON r.id = m.room
     WHERE m.member = ? ORDER BY r.name`,
    member.notify,
    member.id,
  );
  return {
    name: member.name,
    human: member.human === 1,
    notify: member.notify,
    rooms: rooms.map((room) => ({ ...room })),
  };
}
