/** `npm run test:hosts [HOST…]`: runs the tests that drive the real agent CLIs. */
import { runSuites } from "../support/suites.ts";
import { realSuite } from "./support/suite.ts";

runSuites([], [realSuite()]);
