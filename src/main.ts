import belay from "../commands/belay.ts";
import { dispatch } from "./cli/dispatch.ts";

const code = await dispatch(belay, process.argv.slice(2)).catch(async (error) =>
  (await import("./cli/report.ts")).report(error),
);
// All output is written synchronously, so nothing is left to wait for.
process.exit(code);
