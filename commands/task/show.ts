import { command } from "../../src/cli/command.ts";
import { withHub } from "../../src/cli/with-hub.ts";
import { disarm, indented } from "../../src/delivery/frame.ts";
import { factLines } from "../../src/hub/tasks/format.ts";
import type { TaskWithHistory } from "../../src/hub/tasks/task.ts";

function formatWhole(task: TaskWithHistory): string {
  const result = task.result ? [`result:\n${indented(task.result)}`] : [];
  return [disarm(factLines(task).join("\n")), indented(task.body), ...result].join("\n\n");
}

export default command({
  meta: { name: "show", description: "Print one task, with its history and result" },
  examples: ["belay task show 7k2m9xq4b1zt"],
  args: { id: { type: "positional", required: true, valueHint: "task", description: "A task's id" } },
  async run({ args, print }) {
    print(await withHub((hub) => hub.task(args.id)), formatWhole);
  },
});
