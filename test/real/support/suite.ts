import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { namedHosts, type Suite, testFiles } from "../../support/suites.ts";
import { clisFolder, realHosts } from "./hosts.ts";

function installClis(): void {
  const lock = `${clisFolder}/package-lock.json`;
  const installedLock = `${clisFolder}/node_modules/.installed-lock`;
  if (existsSync(installedLock) && readFileSync(installedLock).equals(readFileSync(lock))) return;
  const stdio = ["ignore", "inherit", "inherit"] as const;
  // The lockfile lacks OpenCode's builds for some platforms, which `npm ci` refuses. This still keeps to its versions.
  if (!Bun.spawnSync(["npm", "install", "--no-save"], { cwd: clisFolder, stdio }).success) process.exit(1);
  copyFileSync(lock, installedLock);
}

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
