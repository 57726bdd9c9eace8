import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { isOlder } from "../../src/doctor/versions.ts";
import { hosts } from "../../src/hosts/hosts.ts";
import { type HostName, hostNames } from "../../src/hosts/profile.ts";
import { modesOf } from "../../src/setup/modes.ts";
import { clisFolder, realHosts } from "../real/support/hosts.ts";
import { found, prose, section } from "./pages.ts";

const readJson = (file: string) => JSON.parse(readFileSync(`${clisFolder}/${file}`, "utf8"));

/** The version of the package whose program has this host's name, if the tests run that program. */
function pinned(host: HostName): string | undefined {
  if (!realHosts.some((real) => real === host)) return undefined;
  const [{ dependencies }, { packages }] = [readJson("package.json"), readJson("package-lock.json")];
  return dependencies[Object.keys(dependencies).find((name) => packages[`node_modules/${name}`].bin?.[host]) ?? ""];
}

async function rowOf(host: HostName) {
  const { hooks, decisions, oldestVersion } = hosts[host];
  const session = { id: "s", owner: null, cwd: "/", transcript: import.meta.path, unattended: false };
  const ownWake = /^(?!.*(watchdog|monitor))\w/;
  return {
    modes: modesOf(host),
    wokenBy: expect.stringMatching(hooks.wake ? ownWake : hooks.monitor ? /monitor.*watchdog/ : /^The watchdog$/),
    seen: hooks.showsMarkers(session) ? "Yes" : "No",
    approve: { hook: "By hook", keys: "By keys", none: "No" }[(await decisions?.())?.by ?? "none"],
    oldest: oldestVersion,
    run: pinned(host) ? `The real ${pinned(host)}` : "A stand-in",
  };
}

test("the table of hosts says what the profiles can do, and which programs the tests run", async () => {
  const table = found(section(prose("docs/hosts.md"), "Hosts"), /^\| (`.*) \|$/gm).map((row) => {
    const [host = "", modes = "", wokenBy, seen, approve, oldest, run] = row.split(" | ");
    return [found(host, /`(\w+)`/g)[0], { modes: found(modes, /`(\w+)`/g), wokenBy, seen, approve, oldest, run }];
  });
  const profiles = await Promise.all(hostNames.map(async (host) => [host, await rowOf(host)]));
  expect(Object.fromEntries(table)).toEqual(Object.fromEntries(profiles));
  expect(realHosts.filter((host) => isOlder(pinned(host) ?? "0", hosts[host].oldestVersion))).toEqual([]);
});
