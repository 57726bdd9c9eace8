import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import type { Suite } from "../../support/suites.ts";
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

/** Installs the real agent CLIs, and gives the tests that drive the wanted ones: all of them, if none is named. */
export function realSuite(wanted: string[]): Suite {
  const unknown = wanted.find((host) => !(realHosts as readonly string[]).includes(host));
  if (unknown) {
    console.error(`"${unknown}" is not run for real. The hosts that are: ${realHosts.join(", ")}`);
    process.exit(2);
  }
  installClis();
  const paths = readdirSync(`${import.meta.dir}/..`)
    .filter((file) => file.endsWith(".real.ts"))
    .map((file) => `./test/real/${file}`);
  return { paths, env: { BELAY_TEST_HOSTS: wanted.join(",") } };
}
