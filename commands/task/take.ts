import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { indented } from "../../src/delivery/frame.ts";
import { take } from "../../src/hub/operations/tasks.ts";
import type { Task } from "../../src/hub/tasks/task.ts";

function formatTaken({ id, from, body, after }: Task): string {
  const results = after.map((before) => `\nIt comes after another, whose result is in: belay task show ${before}`);
  return `took task ${id} from ${from}; when finished, run: belay task done ${id} RESULT\n${indented(body)}${results.join("")}`;
}

export default command({
  meta: { name: "take", description: "Take a task, or the oldest open one of your rooms" },
  examples: ["belay task take", "belay task take 7k2m9xq4b1zt"],
  args: { id: { type: "positional", required: false, valueHint: "task", description: "A task's id" } },
  async run({ args, print }) {
    const { task } = await asMe(args, (hub, me) => hub.call(take, { id: args.id }, me));
    if (task) print(task, formatTaken);
  },
});
