import { allAgents, updateAgent } from "../agents/record.ts";
import { isLinkToReadOnly } from "../edit/disk.ts";
import type { HostName } from "../hosts/profile.ts";
import { agentSource, dismissNeed, lastingNeeds } from "../needs/store.ts";
import { stateDir } from "../paths.ts";
import { exists } from "../runtime/files.ts";
import type { Database } from "../store/database.ts";
import { looking } from "../store/existing.ts";
import { apply, changing, differs, refuseReadOnly, saveProjects } from "./apply.ts";
import { type FileRecord, filesUsedBy, forget, recordOf } from "./journal.ts";
import { planRemoval } from "./plan.ts";
import { changeOf, type SetupReport } from "./report.ts";
import { projectOf, projectsFile, readProjects } from "./settings.ts";

/** Leaves the supervisor nothing to do for the project's agents. Call it in a transaction. */
function releaseAgents(db: Database, root: string, host: HostName): void {
  for (const agent of allAgents(db).filter(({ session }) => session?.project === root && session.host === host)) {
    updateAgent(db, agent, [{ kind: "unhooked" }]);
    for (const { id } of lastingNeeds(db, agentSource(agent.name))) dismissNeed(db, id);
  }
  // The last removal also ends what `pane start` asked for, and deletes the environments that were kept for that.
  if (Object.keys(readProjects()).length > 0) return;
  for (const table of ["supervised", "alert_contexts"]) db.run(`DELETE FROM ${table}`);
}

async function uninstall(host: HostName, folder: string, dryRun: boolean, db?: Database): Promise<SetupReport> {
  const projects = readProjects();
  const { root } = projectOf(folder, projects);
  const files = db ? filesUsedBy(db, root, host) : [];
  const plans = files
    .filter(({ shared, path }) => !shared && !isLinkToReadOnly(path))
    .map(({ path }) => planRemoval(recordOf(db as Database, path) as FileRecord))
    .filter(differs);
  refuseReadOnly(plans);
  const changes = plans.map((plan) =>
    changeOf(plan, plan.after === null ? "it held only Belay's entries" : "took out Belay's entries"),
  );
  const { [root]: { [host]: settings, ...otherHosts } = {}, ...otherProjects } = projects;
  if (settings)
    changes.push({ action: "update", path: projectsFile(), what: "its hooks now do nothing in this project" });

  if (db && !dryRun) {
    for (const plan of plans) await apply(db, plan);
    if (settings)
      saveProjects(Object.keys(otherHosts).length > 0 ? { ...projects, [root]: otherHosts } : otherProjects);
    await forget(db, root, host);
    if (settings) await db.write(() => releaseAgents(db, root, host));
  }
  const users = Object.keys(otherProjects).filter((other) => otherProjects[other]?.[host]);
  const notes = files.flatMap(({ path, shared }) => {
    if (shared)
      return {
        detail: `${path} is still in use`,
        fix: `it is restored once ${host} is removed from ${users.join(", ")}`,
      };
    const fix = "take any of Belay's entries out where that file is declared";
    return isLinkToReadOnly(path) ? { detail: `${path} now links to a read-only file`, fix } : [];
  });
  return { host, project: root, mode: null, unattended: false, dryRun, changes, notes };
}

/** Undoes `setUp`. Mail, names and the installed program stay. */
export function removeSetup(host: HostName, { folder, dryRun = false }: { folder: string; dryRun?: boolean }) {
  const run = (db?: Database) => uninstall(host, folder, dryRun, db);
  return dryRun || !exists(stateDir()) ? looking(run) : changing(run);
}
