import * as v from "valibot";
import type { Member } from "../../../hub/hub.ts";
import { Name } from "../../../hub/names.ts";
import { oneLine } from "../../../text/escape.ts";
import { fitting } from "../lines.ts";
import { described, tool } from "../tool.ts";

/** Keeps one member of very many rooms from filling the result. */
const lineCharactersMax = 1_000;

function memberLine({ name, human, online, listening, unread, rooms, host, state, machine }: Member): string {
  const kind = human ? "person" : state ? `${host}, ${state}` : "agent";
  const presence = (listening ? "listening" : online ? "online" : "offline") + (machine ? ` on ${machine}` : "");
  const line = oneLine(`${name} (${kind}): ${presence}, ${unread} unread, in ${rooms.join(", ") || "no rooms"}`);
  return line.length > lineCharactersMax ? `${line.slice(0, lineCharactersMax).toWellFormed()}…` : line;
}

export const who = tool({
  name: "who",
  description: "List the team: each member's name, what they are doing, their unread count and their rooms.",
  annotations: { readOnlyHint: true, openWorldHint: false },
  input: { room: v.optional(described(Name, "Only this room's members")) },
  async run({ room }, { hub, me }) {
    // Looking needs no name.
    const self = await me().catch(() => undefined);
    const members = await hub.who(room);
    const lines = fitting(members.values().map(memberLine));
    const left = members.length - lines.length;
    if (left > 0) lines.push(`(${left} more; ask for one room at a time.)`);
    if (members.length === 0) lines.push("No members.");
    if (self) lines.unshift(`You are ${oneLine(self.name)}.`);
    return { text: lines.join("\n") };
  },
});
