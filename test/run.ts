/** `npm test [-- -t NAME] [PATH…] [HOST…]`: the checks and the quick tests. Hosts that are named are tested for real. */
import { realSuite } from "./real/support/suite.ts";
import { quick } from "./support/parts.ts";
import { namedHosts, runSuites } from "./support/suites.ts";

const checks = [["biome", "ci", "--error-on-warnings", "--colors=off", "."], ["tsc"], ["tsc", "-p", "src/web"]];

runSuites(checks, namedHosts.length > 0 ? [...quick, realSuite()] : quick);
