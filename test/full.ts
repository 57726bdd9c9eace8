/** `npm run test:full [-- -t NAME] [PATH…] [HOST…]`: what `npm test` leaves out, with every host unless some are named. */
import { realSuite } from "./real/support/suite.ts";
import { rest } from "./support/parts.ts";
import { runSuites } from "./support/suites.ts";

runSuites([], [...rest, realSuite()]);
