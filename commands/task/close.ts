import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { readOptionalBody } from "../../src/hub/body.ts";
import { close } from "../../src/hub/operations/tasks.ts";
import { stateLine } from "../../src/hub/tasks/format.ts";
import type { Closing } from "../../src/hub/tasks/task.ts";

function closing(how: Closing["how"], description: string, text: string, example: string) {
  return command({
    meta: { name: how, description },
    examples: [`belay task ${how} 7k2m9xq4b1zt "${example}"`],
    args: {
      id: { type: "positional", required: true, valueHint: "task", description: "A task's id" },
      text: { type: "positional", required: false, many: true, description: `${text}; else standard input, if any` },
    },
    async run({ args, print }) {
      const text = await readOptionalBody(args.text);
      const evidence =
        how === "done" ? await (await import("../../src/hub/tasks/evidence.ts")).gatherEvidence() : undefined;
      print(await asMe(args, (hub, me) => hub.call(close, { id: args.id, how, text, evidence }, me)), stateLine);
    },
  });
}

export const done = closing("done", "Close a task with its result", "The result", "fixed; the lock was taken twice");
export const fail = closing("fail", "Close a task that cannot be done", "Why", "the API has no such call");
export const cancel = closing("cancel", "Close a task that is no longer wanted", "Why", "we dropped the feature");
