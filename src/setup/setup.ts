import { loadConfig } from "../config/load.ts";
import { env } from "../env.ts";
import { RefusedError } from "../errors.ts";
import { hosts } from "../hosts/hosts.ts";
import type { HostName, Mode } from "../hosts/profile.ts";
import type { Caveat, SetupContext } from "../hosts/setup-profile.ts";
import { openHub } from "../hub/open.ts";
import { configFile, installedProgram, stateDir } from "../paths.ts";
import type { Project } from "../project/repository.ts";
import { exists } from "../runtime/files.ts";
import type { Database } from "../store/database.ts";
import { looking } from "../store/existing.ts";
import { apply, changing, differs, refuseReadOnly, saveProjects } from "./apply.ts";
import { recordOf, saveRecord } from "./journal.ts";
import { checkMode, modeLabel, modesOf } from "./modes.ts";
import { planFiles } from "./plan.ts";
import { exposedOnPath, holdsState, installProgram, programChange } from "./program.ts";
import { type Change, changeOf, type SetupReport } from "./report.ts";
import { type HostSettings, isGuarded, projectOf, projectsFile, readProjects } from "./settings.ts";

export interface SetupOptions {
  /** Any folder of the project. */
  folder: string;
  /** Each of these two stays as it is when left out. */
  mode?: Mode;
  unattended?: boolean;
  dryRun?: boolean;
}

export function contextOf(project: Project, mode: Mode): SetupContext {
  return { project, mode, remote: env("BELAY_URL") !== undefined };
}

export function attendedCaveat(host: HostName, { mode, unattended }: HostSettings): Caveat[] {
  if (mode !== "live" || unattended) return [];
  const detail = "a session that runs with its permission checks off is not woken by mail";
  return [{ detail, fix: `if you want it woken too, run belay setup ${host} --unattended` }];
}

/** Said once in a project, unless the config has chosen for itself. */
async function guardCaveat(dryRun: boolean): Promise<Caveat[]> {
  if ((await loadConfig()).files?.guard) return [];
  const detail = `the file guard ${dryRun ? "would be" : "is now"} on: an agent is refused once before it changes a teammate's uncommitted work`;
  return [{ detail, fix: `to change that, set guard = "stop" or "off" under [files] in ${configFile()}` }];
}

/** Hook lines carry no setting, and above all no token: hooks get them from the agent's environment. */
function environmentCaveat(): Caveat[] {
  const names = ["BELAY_HOME", "BELAY_URL", "BELAY_TOKEN"].filter(env).join(", ");
  return names
    ? [{ detail: `hooks read ${names} from the agent's environment`, fix: "start the agent with the same values" }]
    : [];
}

export function refuseExposedState(project: Project): void {
  if (!holdsState(project)) return;
  throw new RefusedError(
    `${project.worktree} holds ${stateDir()}, so an agent there could overwrite what its hooks run`,
    {
      hint: "run this in a project's own folder, or set BELAY_HOME to a folder outside it",
    },
  );
}

/** Makes the mail folder, which a sandbox can only be granted if it exists, or proves the token of a remote hub. */
export async function reachHub(): Promise<void> {
  const hub = await openHub();
  await hub.identify([]).finally(() => hub.close());
}

async function install(host: HostName, options: SetupOptions, db: Database | undefined): Promise<SetupReport> {
  const { dryRun = false } = options;
  const projects = readProjects();
  const project = projectOf(options.folder, projects);
  const old = projects[project.root]?.[host];
  const mode = options.mode ?? old?.mode ?? modesOf(host)[0];
  const settings = { mode, unattended: options.unattended ?? old?.unattended ?? false };
  const context = contextOf(project, mode);
  const setup = await hosts[host].setup();

  const { plans, undeclared } = planFiles(await setup.files(context), (path) => db && recordOf(db, path));
  refuseReadOnly(plans);
  const program = programChange([project.root, ...Object.keys(projects)]);
  const changes: Change[] = plans.filter(differs).map((plan) => changeOf(plan, plan.what));
  const own = (path: string, what: string): Change => ({ action: exists(path) ? "update" : "create", path, what });
  if (program) changes.unshift(own(installedProgram(), `${program.what}, for hooks to run`));
  const reconfigured = old?.mode !== mode || old.unattended !== settings.unattended;
  if (reconfigured)
    changes.push(own(projectsFile(), `${modeLabel(mode)} mode${settings.unattended ? ", unattended" : ""}`));
  const guardNotes = isGuarded(project, projects) ? [] : await guardCaveat(dryRun);
  if (!reconfigured && guardNotes.length > 0) changes.push(own(projectsFile(), "the file guard"));

  if (db && !dryRun) {
    if (program) installProgram(program);
    // Recorded first, so that a setup which is cut short can still be removed.
    await db.write(() => plans.map(({ record }) => saveRecord(db, project.root, host, record)));
    for (const plan of plans.filter(differs)) await apply(db, plan);
    const saved = { ...projects[project.root], [host]: { ...settings, guarded: true } };
    if (reconfigured || !old?.guarded) saveProjects({ ...projects, [project.root]: saved });
  }
  const caveats = [...(await setup.caveats(context)), ...attendedCaveat(host, settings), ...environmentCaveat()];
  const notes = [...undeclared, ...caveats, ...exposedOnPath(project), ...guardNotes].map(({ detail, fix }) => ({
    detail,
    fix,
  }));
  return { host, project: project.root, ...settings, dryRun, changes, notes };
}

/** Sets one host up for a project. If one of its files cannot be edited, this throws before any is changed. */
export async function setUp(host: HostName, options: SetupOptions): Promise<SetupReport> {
  checkMode(host, options.mode);
  refuseExposedState(projectOf(options.folder));
  if (options.dryRun) return looking((db) => install(host, options, db));
  await reachHub();
  return changing((db) => install(host, options, db));
}
