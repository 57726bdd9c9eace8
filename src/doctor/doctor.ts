import { errorHint, errorMessage } from "../errors.ts";
import { hostNames } from "../hosts/profile.ts";
import type { Teammate } from "../status/teammate.ts";
import { explainFailure } from "../store/failures.ts";
import { LockedError, limitLockWaits } from "../store/waiting.ts";
import { checkAgents } from "./agents.ts";
import { checkAlerts } from "./alerts.ts";
import { checkOrphans, checkTelemetry, checkWatchdog } from "./background.ts";
import { checkBorrowers, checkExits, checkHookLog, checkListeners, checkUnread } from "./delivery.ts";
import { checkGuard } from "./files.ts";
import { type Finding, fault, type Verdict } from "./finding.ts";
import { checkHost, checkProgram, checkProject } from "./hosts.ts";
import { checkLink } from "./link.ts";
import { lockedFault } from "./lock.ts";
import { checkHub, checkPrivateStore } from "./store.ts";
import { checkVersions } from "./versions.ts";

/** Longer than a hook would wait. */
const lockWaitsMsMax = 2000;

/** Runs every check for the project of `folder`. It mends nothing, and a check that fails does not stop the rest. */
export async function examine(folder: string): Promise<Finding[]> {
  using _waits = limitLockWaits(lockWaitsMsMax);
  const findings: Finding[] = [];
  const run = async (check: string, look: () => Verdict[] | Promise<Verdict[]>) => {
    try {
      findings.push(...(await look()).map((verdict) => ({ check, ...verdict })));
    } catch (thrown) {
      const error = explainFailure(thrown);
      const verdict =
        error instanceof LockedError
          ? lockedFault(error.path)
          : fault(errorMessage(error), errorHint(error) ?? "mend that, then run belay doctor again");
      // One broken file fails many checks, and is one fault.
      if (findings.some((earlier) => earlier.detail === verdict.detail)) return;
      findings.push({ check, ...verdict });
    }
  };

  let members: Teammate[] | undefined;
  await run("store", async () => {
    const hub = await checkHub();
    members = hub.members;
    return hub.verdicts;
  });
  await run("store", checkPrivateStore);
  await run("link", () => (members ? checkLink() : []));
  await run("setup", () => checkProject(folder));
  await run("setup", checkProgram);
  for (const host of hostNames) await run(host, () => checkHost(host, folder));
  await run("versions", () => checkVersions(folder));
  await run("hooks", () => [...checkHookLog(), ...checkBorrowers(folder)]);
  await run("files", () => checkGuard(folder));
  await run("listeners", () => (members ? checkListeners(members) : []));
  await run("agents", () => (members ? checkAgents(members) : []));
  await run("exits", checkExits);
  await run("orphans", checkOrphans);
  await run("unread", () => (members ? checkUnread(members) : []));
  await run("watchdog", checkWatchdog);
  await run("alerts", checkAlerts);
  await run("telemetry", checkTelemetry);
  return findings;
}
