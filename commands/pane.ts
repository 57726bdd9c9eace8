import { prepareToIdle } from "#runtime/idle";
import { command } from "../src/cli/command.ts";
import { UsageError } from "../src/errors.ts";
import { formatResults, type PaneResult } from "../src/pane/results.ts";
import { readSettings } from "../src/pane/settings.ts";

export default command({
  meta: { name: "pane", description: "Watch the agents in tmux, and restart those that are stuck or dead" },
  examples: ["belay pane --dry-run", "belay pane --daemon --session work", "belay pane start ana --host claude"],
  args: {
    session: { type: "string", valueHint: "name", description: "Only this tmux session" },
    daemon: { type: "boolean", description: "Keep checking, every PANE_CHECK_INTERVAL" },
    "until-empty": { type: "boolean", description: "With --daemon, end once no pane is left" },
    status: { type: "boolean", description: "Show the last result, with no new check" },
    "dry-run": { type: "boolean", description: "Record what is seen, and act on nothing" },
  },
  subCommands: {
    start: () => import("./pane/start.ts"),
    peek: () => import("./pane/peek.ts"),
    restart: () => import("./pane/restart.ts"),
    stop: () => import("./pane/stop.ts"),
    launch: () => import("./pane/launch.ts"),
  },
  async run({ args, printAll }) {
    if (args.status && args.daemon)
      throw new UsageError("--status and --daemon exclude each other", { hint: "give one" });
    if (args["until-empty"] && !args.daemon) throw new UsageError("--until-empty needs --daemon");
    if (args.daemon) prepareToIdle();
    const settings = readSettings({ session: args.session, dryRun: args["dry-run"] });
    const show = (results: PaneResult[]) => printAll(results, formatResults);
    if (args.daemon) {
      return (await import("../src/pane/daemon.ts")).keepChecking(settings, { untilEmpty: args["until-empty"], show });
    }
    const { check, lastResults } = await import("../src/pane/check.ts");
    show(args.status ? await lastResults(settings) : (await check(settings)).results);
  },
});
