/**
 * `npm test [HOST…]`: runs Biome, tsc and the tests, the command-line ones on the executable and again on Deno. Hosts
 * that are named are also tested for real.
 */
import { realSuite } from "./real/support/suite.ts";
import { runSuites } from "./support/suites.ts";

const hosts = process.argv.slice(2);
const checks = [
  ["biome", "ci", "--error-on-warnings", "--colors=off", "."],
  ["tsc"],
  ["tsc", "-p", "src/serve/page/client"],
];
const suites = [{ paths: ["./test"] }, { paths: ["./test/cli"], env: { BELAY_TEST_RUNTIME: "deno" } }];

await runSuites(checks, hosts.length > 0 ? [...suites, realSuite(hosts)] : suites);
