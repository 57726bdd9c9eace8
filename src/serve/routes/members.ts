import * as v from "valibot";
import { agentStates } from "../../hub/hub.ts";
import { membershipOf } from "../../hub/local/membership.ts";
import { Name } from "../../hub/names.ts";
import { fromBasic } from "../../hub/states.ts";
import { Label, listOf, route, threadRoute } from "../api/route.ts";
import { Done, Members, Membership, NotifyLevel, Rooms } from "../api/shapes.ts";
import { longListBytes } from "../limits.ts";

export const memberRoutes = [
  route({
    method: "GET",
    path: "/v1/me",
    summary: "The name that this token speaks as, and its rooms",
    output: Membership,
    handle: async ({ service, me }) => membershipOf(service.hub.db, me.name),
  }),
  threadRoute({
    method: "POST",
    path: "/v1/me/join",
    threadFromBytes: longListBytes,
    summary: "Join rooms, making those that are new",
    input: v.strictObject({ rooms: v.optional(listOf(Name), []), human: v.optional(v.boolean()) }),
    output: Membership,
    handle: ({ service, me, input }) => service.hub.join({ name: me.name, human: input.human }, input.rooms),
  }),
  threadRoute({
    method: "POST",
    path: "/v1/me/leave",
    threadFromBytes: longListBytes,
    summary: "Leave rooms",
    input: v.strictObject({ rooms: listOf(Name) }),
    output: Membership,
    handle: ({ service, me, input }) => service.hub.leave(me, input.rooms),
  }),
  route({
    method: "POST",
    path: "/v1/me/notify",
    summary: "Choose what a room delivers, or with no room the default",
    input: v.strictObject({ level: NotifyLevel, room: v.optional(Name) }),
    output: Membership,
    handle: ({ service, me, input }) => service.hub.notify(me, input.level, input.room),
  }),
  route({
    method: "POST",
    path: "/v1/me/activity",
    summary: "For hooks: say what this agent is doing",
    input: v.strictObject({ host: Label, state: v.picklist(agentStates), reason: v.optional(Label) }),
    output: Done,
    async handle({ service, me, input: { host, state, reason = null } }) {
      const exact = state === "failed" || state === "unknown" ? { state, reason } : fromBasic({ state, reason });
      await service.hub.report(me, { host, state: exact.state, reason: exact.reason ?? undefined });
      return {};
    },
  }),
  route({
    method: "POST",
    path: "/v1/me/reset-hops",
    summary: "For hooks: end the count of agent-to-agent steps",
    input: v.strictObject({ cause: v.picklist(["tool", "person"]) }),
    output: Done,
    handle: ({ service, me, input }) => service.hub.resetHops(me, input.cause).then(() => ({})),
  }),
  threadRoute({
    method: "GET",
    path: "/v1/members",
    threadFromBytes: 0,
    summary: "Members with their presence, activity and unread count",
    input: v.strictObject({ room: v.optional(Name) }),
    output: Members,
    handle: async ({ service, input }) => ({ members: await service.hub.who(input.room) }),
  }),
  threadRoute({
    method: "GET",
    path: "/v1/rooms",
    threadFromBytes: 0,
    summary: "Rooms and their members",
    output: Rooms,
    handle: async ({ service }) => ({ rooms: await service.hub.rooms() }),
  }),
];
