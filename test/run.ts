/** Runs Biome, tsc and the tests, the command-line ones on the executable and again on Deno. */
import { runSuites } from "./support/suites.ts";

const checks = [["biome", "ci", "--error-on-warnings", "."], ["tsc"], ["tsc", "-p", "src/serve/page/client"]];

await runSuites(checks, [{ paths: ["./test"] }, { paths: ["./test/cli"], env: { BELAY_TEST_RUNTIME: "deno" } }]);
