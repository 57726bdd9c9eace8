import { command } from "../../src/cli/command.ts";
import { asMe } from "../../src/cli/with-hub.ts";
import { errorMessage } from "../../src/errors.ts";
import { readBody } from "../../src/hub/body.ts";
import { Name } from "../../src/hub/names.ts";
import { add } from "../../src/hub/operations/tasks.ts";
import { stateLine } from "../../src/hub/tasks/format.ts";
import { log } from "../../src/log.ts";
import { neverWaitForReaders } from "../../src/runtime/print.ts";
import { keepWarning, warnOfBlocked } from "../../src/status/recipients.ts";
import { lockDeadline } from "../../src/store/waiting.ts";
import { Duration } from "../../src/text/values.ts";

export default command({
  meta: { name: "add", description: "Give work to a name, or offer it to a room" },
  examples: [
    'belay task add builder "fix the flaky test" --due 1h',
    'belay task add reviewer "review the fix" --after 7k2m9xq4b1zt',
    'belay task add dev "why is CI red?" --wait 30m',
  ],
  args: {
    to: { type: "positional", required: true, schema: Name, description: "A name or a room" },
    text: { type: "positional", required: false, many: true, description: "What to do; standard input if none" },
    after: { type: "string", valueHint: "task", description: "Hold it until these tasks are done: ID,ID…" },
    due: { type: "string", valueHint: "duration", schema: Duration, description: "Be told if it takes longer" },
    key: { type: "string", valueHint: "key", description: "Make a retry with this key add nothing twice" },
    wait: { type: "string", valueHint: "duration", schema: Duration, description: "Wait, and print only its result" },
  },
  async run({ args, print }) {
    if (args.wait !== undefined) neverWaitForReaders();
    const body = await readBody(args.text, args.wait);
    using _waits = lockDeadline(args.wait);
    return await asMe(args, async (hub, me) => {
      const after = args.after?.split(/[\s,]+/).filter(Boolean);
      const task = await hub.call(add, { to: args.to, body, after, dueMs: args.due, key: args.key }, me);
      if (args.wait !== undefined) {
        const { awaitResult } = await import("../../src/watch/result.ts");
        const over = new AbortController();
        void keepWarning(hub, task, over.signal);
        return awaitResult(hub, me, task, { timeoutMs: args.wait, json: args.json }).finally(() => over.abort());
      }
      try {
        print(task, stateLine);
      } catch (error) {
        // Failing now would have the caller add it twice.
        await log.warn(`${stateLine(task)} (${errorMessage(error)})`);
      }
      await warnOfBlocked(hub, task);
    });
  },
});
