import { who as published } from "../hub/operations/members.ts";

/** As `hub who` answers. The hub's copy of a state is out of date if the supervisor was killed with the agent. */
export const who: typeof published = {
  ...published,
  run: async ({ hub }, { room }) => ({ members: await (await import("./team.ts")).lookAtMembers(hub, room) }),
};
