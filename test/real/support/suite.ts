import { namedHosts, type Suite, testFiles } from "../../support/suites.ts";
import { realHosts } from "./hosts.ts";
import { installClis } from "./install.ts";

/** Installs the real agent CLIs, and gives the tests that drive the named ones: all of them, if none is named. */
export function realSuite(): Suite {
  const unknown = namedHosts.find((host) => !(realHosts as readonly string[]).includes(host));
  if (unknown) {
    console.error(`"${unknown}" is not run for real. The hosts that are: ${realHosts.join(", ")}`);
    process.exit(2);
  }
  const files = testFiles("test/real/*.real.ts");
  if (files.length > 0) installClis();
  return { name: "hosts", files, perCore: 1.5, env: { BELAY_TEST_HOSTS: namedHosts.join(",") } };
}
