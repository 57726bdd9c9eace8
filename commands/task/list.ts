import { command } from "../../src/cli/command.ts";
import { withHub } from "../../src/cli/with-hub.ts";
import { disarm } from "../../src/delivery/frame.ts";
import { Name } from "../../src/hub/names.ts";
import type { Task } from "../../src/hub/tasks/task.ts";
import { titleOf } from "../../src/hub/tasks/wording.ts";
import { table } from "../../src/text/table.ts";

/** So many of the largest tasks fit in one answer of a server. */
const pageTasks = 50;

const row = ({ id, state, from, to, owner, due, body }: Task) => [
  id,
  state,
  from,
  to,
  owner ?? "-",
  due ?? "-",
  titleOf(body),
];

export default command({
  meta: { name: "list", description: "List the tasks that are not closed" },
  examples: ["belay task list", "belay task list builder --all --json"],
  args: {
    name: { type: "positional", required: false, schema: Name, description: "Only an asker's, an owner's or a room's" },
    all: { type: "boolean", description: "Closed ones too" },
  },
  async run({ args: { name, all, json }, printAll }) {
    const rows: string[][] = [];
    await withHub(async (hub) => {
      let after: string | undefined;
      do {
        const page = await hub.tasks({ name, all, after, limit: pageTasks });
        if (json) printAll(page, String);
        else rows.push(...page.map(row));
        after = page[pageTasks - 1]?.id;
      } while (after);
    });
    if (rows.length > 0)
      printAll(rows, () => disarm(table(["ID", "STATE", "FROM", "TO", "OWNER", "DUE", "TASK"], rows)));
  },
});
