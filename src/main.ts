import { requireNativeCalls } from "#runtime/start";
import { inThread } from "#runtime/thread";
import belay from "../commands/belay.ts";
import { dispatch } from "./cli/dispatch.ts";
import { finishPrinting } from "./runtime/print.ts";

function runCommand(): void {
  // To most hosts, a hook that fails is a reason to stop.
  requireNativeCalls(process.argv[2] === "hook" ? 0 : 1);

  // With a top-level await, the bundler could not keep what commands share in this one quickly loaded file.
  dispatch(belay, process.argv.slice(2))
    .catch(async (error) => (await import("./cli/report.ts")).report(error))
    .then((code) => finishPrinting().then(() => process.exit(code)));
}

if (inThread) void import("./serve/threads/worker.ts").then(({ takeOrders }) => takeOrders());
else runCommand();
