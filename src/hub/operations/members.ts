import * as v from "valibot";
import { type Database, unsynced } from "../../store/database.ts";
import { oneLine } from "../../text/escape.ts";
import { memberLine } from "../format.ts";
import type { Actor } from "../hub.ts";
import { longListBytes } from "../limits.ts";
import * as directory from "../local/directory.ts";
import * as hops from "../local/hops.ts";
import { connect, joinRooms, leaveRooms, membershipOf, setNotify } from "../local/membership.ts";
import { memberOf } from "../local/names.ts";
import type { Parts } from "../local/parts.ts";
import { Name } from "../names.ts";
import { operation } from "../operation.ts";
import { described, Label, listOf, Member, Membership, NotifyLevel, Time } from "../shapes.ts";
import { agentStates, fromBasic } from "../states.ts";

async function changeMembership(hub: Parts, me: Actor, change: (db: Database) => void) {
  const membership = await hub.db.write(() => {
    change(hub.db);
    return membershipOf(hub.db, me.name);
  });
  hub.bell.ring([]);
  return membership;
}

export const membership = operation({
  route: "GET /v1/me",
  summary: "The name that this token speaks as, and its rooms",
  who: "member",
  output: Membership,
  run: async ({ hub, me }) => membershipOf(hub.db, me.name),
});

export const join = operation({
  route: "POST /v1/me/join",
  summary: "Join rooms, making those that are new",
  who: "member",
  input: () => ({ rooms: v.optional(listOf(Name), []), human: v.optional(v.boolean()) }),
  output: Membership,
  threadFromBytes: longListBytes,
  run: ({ hub, me }, { rooms, human }) =>
    changeMembership(hub, me, (db) => joinRooms(db, connect(db, hub.config, { name: me.name, human }), rooms)),
});

export const leave = operation({
  route: "POST /v1/me/leave",
  summary: "Leave rooms",
  who: "member",
  input: () => ({ rooms: listOf(Name) }),
  output: Membership,
  threadFromBytes: longListBytes,
  run: ({ hub, me }, { rooms }) => changeMembership(hub, me, (db) => leaveRooms(db, memberOf(db, me), rooms)),
});

export const add = operation({
  route: "POST /v1/rooms/add",
  summary: "Bring members into a room, making it if it is new. Each that was not in it gets a message from you",
  who: "member",
  input: () => ({ room: Name, names: v.pipe(listOf(Name), v.nonEmpty("expected at least one name")) }),
  output: () => v.looseObject({ room: v.string(), added: v.array(v.string()), members: v.array(v.string()) }),
  threadFromBytes: longListBytes,
  run: async ({ hub, me }, { room, names }) => (await import("../local/add.ts")).addToRoom(hub, me, room, names),
});

export const notify = operation({
  route: "POST /v1/me/notify",
  summary: "Choose what a room delivers, or with no room the default",
  who: "member",
  input: () => ({ level: NotifyLevel(), room: v.optional(Name) }),
  output: Membership,
  run: ({ hub, me }, { level, room }) =>
    changeMembership(hub, me, (db) => setNotify(db, memberOf(db, me), level, room)),
});

export const report = operation({
  route: "POST /v1/me/activity",
  summary: "For hooks: say what this agent is doing",
  who: "member",
  input: () => ({ host: Label(), state: v.picklist(agentStates), reason: v.optional(Label()) }),
  run({ hub, me }, { host, state, reason = null }) {
    const exact = state === "failed" || state === "unknown" ? { state, reason } : fromBasic({ state, reason });
    const { name } = memberOf(hub.db, me);
    return hub.reportAll([{ name, host, state: exact.state, reason: exact.reason ?? undefined }]);
  },
});

export const resetHops = operation({
  route: "POST /v1/me/reset-hops",
  summary: "For hooks: end the count of agent-to-agent steps",
  who: "member",
  input: () => ({ cause: v.picklist(["tool", "person"]) }),
  async run({ hub: { db, bell }, me }, { cause }) {
    const member = memberOf(db, me);
    if (cause === "tool" && !member.hops && !member.loop_told) return;
    await db.write(() => hops.resetHops(db, member.id, cause), unsynced);
    if (cause === "person") bell.ring([member.id]);
  },
});

export const who = operation({
  route: "GET /v1/members",
  summary: "Members with their presence, activity and unread count",
  who: "anyone",
  input: () => ({ room: v.optional(described(Name, "Only this room's members")) }),
  output: () => v.looseObject({ members: v.array(Member()) }),
  threadFromBytes: 0,
  run: async ({ hub }, { room }) => ({ members: hub.db.snapshot(() => directory.who(hub, room)) }),
  tool: {
    name: "who",
    description: "List the team: each member's name, what they are doing, their unread count and their rooms.",
    lines: ({ members }, me) => [
      ...(me ? [`You are ${oneLine(me.name)}.`] : []),
      ...(members.length > 0 ? members.map(memberLine) : ["No members."]),
    ],
    rest: "ask for one room at a time",
  },
});

export const rooms = operation({
  route: "GET /v1/rooms",
  summary: "Rooms and their members",
  who: "anyone",
  output: () =>
    v.looseObject({
      rooms: v.array(v.looseObject({ name: v.string(), members: v.array(v.string()), lastPostAt: v.nullable(Time()) })),
    }),
  threadFromBytes: 0,
  run: async ({ hub }) => ({ rooms: directory.rooms(hub.db) }),
});
