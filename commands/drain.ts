import { command } from "../src/cli/command.ts";
import type { Flushed } from "../src/drain/flush.ts";
import { deadlineMsDefault } from "../src/drain/library/events.ts";
import { backgroundVariable } from "../src/drain/wanted.ts";
import { env } from "../src/env.ts";
import { neverWaitForReaders } from "../src/runtime/print.ts";
import { lockDeadline } from "../src/store/waiting.ts";
import { Duration } from "../src/text/values.ts";

function formatFlushed(flushed: Flushed): string {
  const labels = { ended: "turns ended", sent: "requests sent", dropped: "dropped", waiting: "waiting" };
  const counts = Object.entries(labels).map(([key, label]) => [label, flushed[key as keyof Flushed]] as const);
  return counts.flatMap(([label, count]) => (count > 0 ? [`${label}: ${count}`] : [])).join(", ") || "nothing waits";
}

export default command({
  meta: { name: "drain", description: "Run a command and drain at its end; with none, flush what is waiting" },
  examples: ["belay drain -- claude", 'belay drain --deadline 20s -- opencode run "fix the build"', "belay drain"],
  args: {
    deadline: {
      type: "string",
      valueHint: "duration",
      schema: Duration,
      description: "Drain for so long at most (5s)",
    },
  },
  passthrough: "command",
  subCommands: { emit: () => import("./drain/emit.ts") },
  async run({ args, rest, print }) {
    neverWaitForReaders();
    const deadlineMs = args.deadline ?? deadlineMsDefault;
    if (rest.length > 0) return (await import("../src/drain/wrap/wrap.ts")).wrap(rest, deadlineMs);
    using _waits = lockDeadline(deadlineMs);
    const caller = env(backgroundVariable);
    if (caller) return await (await import("../src/drain/background.ts")).deliverInBackground(caller, deadlineMs);
    const { flushed, exitCode } = await (await import("../src/drain/flush.ts")).flush(deadlineMs);
    print(flushed, formatFlushed);
    return exitCode;
  },
});
