import belay from "../commands/belay.ts";
import { dispatch } from "./cli/dispatch.ts";

// With a top-level await, the bundler could not keep what commands share in this one quickly loaded file.
dispatch(belay, process.argv.slice(2))
  .catch(async (error) => (await import("./cli/report.ts")).report(error))
  // All output is written synchronously, so nothing is left to wait for.
  .then((code) => process.exit(code));
