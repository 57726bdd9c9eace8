import { command } from "../../src/cli/command.ts";
import { withHub } from "../../src/cli/with-hub.ts";
import { table } from "../../src/text/table.ts";

export default command({
  meta: { name: "rooms", description: "List rooms and their members" },
  examples: ["belay hub rooms"],
  async run({ printAll }) {
    printAll(await withHub((hub) => hub.rooms()), (rooms) =>
      table(
        ["ROOM", "LAST POST", "MEMBERS"],
        rooms.map(({ name, lastPostAt, members }) => [name, lastPostAt ?? "-", members.join(",") || "-"]),
      ),
    );
  },
});
