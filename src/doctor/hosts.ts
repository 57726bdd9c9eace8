/** Whether this project's hosts are as setup would leave them. */

import { hosts } from "../hosts/hosts.ts";
import { type HostName, hostNames } from "../hosts/profile.ts";
import { installedProgram } from "../paths.ts";
import { exists } from "../runtime/files.ts";
import { differs } from "../setup/apply.ts";
import { recordOf } from "../setup/journal.ts";
import { modeLabel } from "../setup/modes.ts";
import { planFiles } from "../setup/plan.ts";
import { exposedOnPath, holdsState, programChange } from "../setup/program.ts";
import { projectOf, readProjects, setupFor } from "../setup/settings.ts";
import { attendedCaveat, contextOf } from "../setup/setup.ts";
import { installedHosts } from "../setup/several-hosts.ts";
import { looking } from "../store/existing.ts";
import { fault, note, ok, type Verdict } from "./finding.ts";

export async function checkProject(folder: string): Promise<Verdict[]> {
  const project = projectOf(folder);
  const lacking = (await installedHosts()).filter((host) => !setupFor(host, folder));
  const detail = `${lacking.join(", ")}: installed, but not set up in ${project.root}`;
  if (hostNames.some((host) => setupFor(host, folder))) {
    const exposed = exposedOnPath(project).map((caveat) => note(caveat.detail, caveat.fix));
    return lacking.length > 0 ? [note(detail, `belay setup ${lacking.join(" ")}`), ...exposed] : exposed;
  }
  if (holdsState(project)) return [note("this folder is no project", "to check one's hooks, run belay doctor in it")];
  return [lacking.length > 0 ? fault(detail, "belay setup") : note("no agent host is installed or set up here")];
}

export function checkProgram(): Verdict[] {
  const roots = Object.keys(readProjects());
  const path = installedProgram();
  if (roots.length === 0) return [];
  if (!programChange(roots)) return [ok(`hooks run ${path}, which is this Belay`)];
  const problem = exists(path)
    ? "is another build of Belay, or one that an upgrade could remove or an agent overwrite"
    : "is missing";
  return [fault(`hooks run ${path}, which ${problem}`, "run belay setup in any project that is set up")];
}

export async function checkHost(host: HostName, folder: string): Promise<Verdict[]> {
  const settings = setupFor(host, folder);
  if (!settings) return [];
  const context = contextOf(settings.project, settings.mode);
  const setup = await hosts[host].setup();
  const files = await setup.files(context);
  const { plans, undeclared } = await looking((db) => planFiles(files, (path) => db && recordOf(db, path)));
  const caveats = [...undeclared, ...(await setup.caveats(context)), ...attendedCaveat(host, settings)];
  return [
    ok(`set up in ${modeLabel(settings.mode)} mode${settings.unattended ? ", unattended" : ""}`),
    ...plans.map((plan) =>
      differs(plan)
        ? fault(`${plan.path} is missing or out of date; it should have ${plan.what}`, `belay setup ${host}`)
        : ok(`${plan.path} has ${plan.what}`),
    ),
    ...caveats.map((caveat) => (caveat.fault ? fault : note)(caveat.detail, caveat.fix)),
  ];
}
