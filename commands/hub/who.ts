import { command } from "../../src/cli/command.ts";
import { withHub } from "../../src/cli/with-hub.ts";
import type { Member } from "../../src/hub/hub.ts";
import { Name } from "../../src/hub/names.ts";
import { log } from "../../src/log.ts";
import { lookAtMembers } from "../../src/status/team.ts";
import { table } from "../../src/text/table.ts";

function row({ name, human, online, listening, unread, rooms, instance, host, state }: Member): string[] {
  const presence = listening ? "listening" : online ? "online" : "offline";
  const kind = human ? "person" : state ? `${host}, ${state}` : "-";
  return [name, kind, presence, String(unread), rooms.join(",") || "-", instance ?? "-"];
}

function format(members: Member[]): string {
  const header = ["NAME", "KIND", "PRESENCE", "UNREAD", "ROOMS", "INSTANCE"];
  if (members.every(({ machine }) => machine === null)) return table(header, members.map(row));
  const rows = members.map((member) => [...row(member), member.machine ?? "-"]);
  return table([...header, "MACHINE"], rows);
}

export default command({
  meta: { name: "who", description: "List members with their presence and unread count" },
  examples: ["belay hub who", "belay hub who dev --json"],
  args: { room: { type: "positional", required: false, schema: Name, description: "Only this room's members" } },
  async run({ args, printAll }) {
    const members = await withHub((hub) => lookAtMembers(hub, args.room));
    printAll(members, format);
    if (members.length === 0 && !args.room && !args.json) {
      await log.info("nobody is here yet", "run belay setup in a project and start an agent there, or: belay hub join");
    }
  },
});
