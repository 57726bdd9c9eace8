import { hosts } from "../hosts/hosts.ts";
import { type HostName, hostNames } from "../hosts/profile.ts";
import { onPath } from "../process/find-program.ts";
import { runWithin } from "../process/run-within.ts";
import { setupFor } from "../setup/settings.ts";
import { note, type Verdict } from "./finding.ts";

/** Some hosts load all of themselves before they answer. */
const answerMsMax = 10_000;

export const isOlder = (version: string, than: string) => version.localeCompare(than, "en", { numeric: true }) < 0;

async function checkVersion(host: HostName): Promise<Verdict[]> {
  const program = onPath(host);
  if (!program) return [];
  // Not in the project, where a file that an agent wrote could tell a version manager what to run.
  const options = { cwd: "/", stdin: "ignore", stderr: "ignore", timeout: answerMsMax, reject: false } as const;
  const { stdout = "" } = await runWithin(program, ["--version"], options);
  const [version, oldest] = [/\d+\.\d+\.\d+/.exec(stdout)?.[0], hosts[host].oldestVersion];
  if (!version || !isOlder(version, oldest)) return [];
  return [note(`${program} is ${version}, older than ${oldest}, the oldest that Belay supports`, `update ${host}`)];
}

/** Of the hosts that this project has set up. One that does not say its version is let be. */
export async function checkVersions(folder: string): Promise<Verdict[]> {
  return (await Promise.all(hostNames.filter((host) => setupFor(host, folder)).map(checkVersion))).flat();
}
