/** `npm run test:hosts [HOST…]`: installs the real agent CLIs, and runs the tests that drive them. */
import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { runSuites } from "../support/suites.ts";
import { clisFolder, realHosts } from "./support/hosts.ts";

const wanted = process.argv.slice(2);
const unknown = wanted.find((host) => !(realHosts as readonly string[]).includes(host));
if (unknown) {
  console.error(`"${unknown}" is not run for real. The hosts that are: ${realHosts.join(", ")}`);
  process.exit(2);
}

const lock = `${clisFolder}/package-lock.json`;
const installedLock = `${clisFolder}/node_modules/.installed-lock`;
if (!existsSync(installedLock) || !readFileSync(installedLock).equals(readFileSync(lock))) {
  const stdio = ["ignore", "inherit", "inherit"] as const;
  if (!Bun.spawnSync(["npm", "ci"], { cwd: clisFolder, stdio }).success) process.exit(1);
  copyFileSync(lock, installedLock);
}

const paths = readdirSync(import.meta.dir)
  .filter((file) => file.endsWith(".real.ts"))
  .map((file) => `./test/real/${file}`);

await runSuites([], [{ paths, env: { BELAY_TEST_HOSTS: wanted.join(",") } }]);
