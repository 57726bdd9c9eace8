/** `npm run test:full [-- -t NAME] [PATH…] [HOST…]`: what `npm test` leaves out, with every host unless some are named. */
import { realSuite } from "./real/support/suite.ts";
import { buildOnModel } from "./support/darwin/build.ts";
import { darwin, rest } from "./support/parts.ts";
import { runSuites } from "./support/suites.ts";

if (darwin.files.length > 0) await buildOnModel();
runSuites([], [...rest, darwin, realSuite()]);
