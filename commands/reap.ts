import { command } from "../src/cli/command.ts";
import { log } from "../src/log.ts";
import { type Reaping, reap } from "../src/reap/reap.ts";
import { plural, table } from "../src/text/table.ts";

function format(outcomes: Reaping[]): string {
  if (outcomes.length === 0) return "No watchers are running.";
  const rows = outcomes.map(({ pid, action, name, kind, reason }) => [
    String(pid),
    action,
    name ?? `(${kind})`,
    reason,
  ]);
  return table(["PID", "ACTION", "WATCHER", "REASON"], rows);
}

export default command({
  meta: { name: "reap", description: "End watchers whose agent has gone" },
  examples: ["belay reap --dry-run", "belay reap --json"],
  args: { "dry-run": { type: "boolean", description: "Give the reason for each watcher, and end none" } },
  async run({ args, printAll }) {
    printAll(await reap({ dryRun: args["dry-run"] }), format);
    if (args["dry-run"]) return;
    const ended = await (await import("../src/drain/recover.ts")).endDeadTurns();
    if (ended.length > 0) await log.info(`ended ${plural(ended.length, "turn")} that a dead agent had left open`);
  },
});
