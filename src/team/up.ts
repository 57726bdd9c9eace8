/** `belay up`: starts whoever should be running and is not. It stops and restarts nobody. */
import { resolve } from "node:path";
import { readAgent } from "../agents/record.ts";
import { RefusedError, UsageError } from "../errors.ts";
import { hosts } from "../hosts/hosts.ts";
import type { HostName } from "../hosts/profile.ts";
import type { Hub } from "../hub/hub.ts";
import { sameName } from "../hub/names.ts";
import { openHub } from "../hub/open.ts";
import { log } from "../log.ts";
import { splitArgs } from "../pane/agents/split-args.ts";
import { clearUpAfterOutage } from "../pane/outage.ts";
import { howToAnswer } from "../pane/results.ts";
import { AlreadyRunningError, setUpAloud, startAgent } from "../pane/start.ts";
import { argsFor, placeOf, requestFrom, type StartRequest } from "../pane/start-request.ts";
import { expandHome } from "../paths.ts";
import { gitFolder } from "../project/repository.ts";
import { projectOf, readProjects, setupFor } from "../setup/settings.ts";
import { refuseExposedState } from "../setup/setup.ts";
import type { Database } from "../store/database.ts";
import { looking } from "../store/existing.ts";
import { openPrivateStore } from "../store/private.ts";
import { quoted } from "../text/escape.ts";
import { type Listed, readTeamFile } from "./file.ts";
import { failure, inTurn, pick, type TeamResult } from "./results.ts";
import {
  type Entry,
  entriesOf,
  isRunning,
  presenceOf,
  projectOfAgent,
  readEntry,
  recordOf,
  remember,
} from "./roster.ts";
import { describeTeam, requireTrust } from "./trust.ts";

/** A host that fails so often in a row has a fault of its own, such as an expired login, which more starts can worsen. */
const failuresMax = 3;

interface UpOptions {
  names: string[];
  file?: string;
  yes: boolean;
  dryRun: boolean;
}

/** One agent that should be running. `cwd` and `project` are where it works. */
interface Wish {
  name: string;
  host: HostName;
  project: string;
  cwd: string | null;
  /** Missing if it is not known how it was started. */
  request?: StartRequest;
  /** It is from the team file. */
  listed?: Listed;
}

async function fromFile(listed: Listed, team: string, home: string): Promise<Wish> {
  const request = { ...listed, dir: resolve(home, expandHome(listed.dir)) };
  argsFor(request);
  const { cwd, worktree } = await placeOf(request);
  // The team's root counts as a project here, since `up` is about to set it up.
  const project = worktree?.root ?? projectOf(cwd, { ...readProjects(), [team]: {} }).root;
  return { name: listed.name, host: listed.host, project, cwd, request, listed };
}

function fromRoster(entry: Entry): Wish {
  const { name, host, project, launch } = entry;
  return { name, host, project, cwd: launch?.cwd ?? null, request: requestFrom(entry) };
}

/** One host cannot go on with another's. */
const hasConversation = ({ host }: Wish, entry: Entry | undefined) => entry?.host === host && !!entry.conversation;

/** How a running agent differs from what the file asks for. */
function differences({ host, cwd, listed }: Wish, entry: Entry | undefined): string | null {
  if (!listed) return null;
  if (!entry?.launch) return "it was not started in tmux, so it may differ from the team file";
  const flags = (args: string[]) => splitArgs(args, hosts[host].screen.grammar).flags.join("\0");
  const keys = [
    ...(entry.host !== host ? ["host"] : flags(entry.launch.args) !== flags(argsFor(listed)) ? ["args"] : []),
    ...(entry.launch.cwd !== cwd ? ["folder"] : []),
    ...((entry.role ?? "") !== (listed.role ?? "") ? ["role"] : []),
    ...(listed.unattended && !setupFor(host, entry.launch.cwd)?.unattended ? ["unattended"] : []),
  ];
  const { name } = entry;
  return keys.length > 0
    ? `differs in ${keys.join(", ")}; to apply that: belay down ${name} && belay up ${name}`
    : null;
}

/** What to say of one that is running already, if it is. */
function asRunning(db: Database, wish: Wish): TeamResult | undefined {
  const { name } = wish;
  const agent = readAgent(db, name);
  if (!agent || !isRunning(agent)) return undefined;
  if (projectOfAgent(agent) === wish.project)
    return { name, action: "kept", dir: agent.dir, reason: differences(wish, readEntry(db, wish)) };
  const hint = "take that one down, or give this one another name";
  throw new RefusedError(`an agent of that name is running in another project, in ${agent.dir}`, { hint });
}

function requestOf({ name, host, request }: Wish): StartRequest {
  if (request) return request;
  throw new RefusedError("its flags are not known, as it ran outside tmux, in a sandbox or in a shared daemon", {
    hint: `in its folder, run: belay pane start ${name} --host ${host} --resume`,
  });
}

/** A change of rooms takes no restart. Those that it joined by itself stay. */
async function matchRooms(db: Database, hub: Hub, { name, listed }: Wish, entry: Entry | undefined): Promise<void> {
  if (!listed || !entry) return;
  const { rooms } = listed;
  const joined = (await hub.join({ name }, rooms)).rooms.map((room) => room.name);
  const has = (list: string[], room: string) => list.some((it) => sameName(it, room));
  const dropped = entry.rooms.filter((room) => !has(rooms, room) && has(joined, room));
  if (dropped.length > 0) await hub.leave({ name }, dropped);
  await db.write(() => remember(db, { name, project: entry.project, host: entry.host, rooms }));
}

/** One after another, each seen to be up before the next. */
async function startHost(db: Database, hub: Hub, team: string, wishes: Wish[]): Promise<TeamResult[]> {
  const results: TeamResult[] = [];
  let failures = 0;
  const start = async (wish: Wish): Promise<TeamResult> => {
    const { name, host, cwd: dir } = wish;
    const entry = readEntry(db, wish);
    const running = asRunning(db, wish);
    await matchRooms(db, hub, wish, entry);
    if (running) return running;
    const request = requestOf(wish);
    if (failures >= failuresMax)
      return { name, action: "failed", dir, reason: `not tried, since ${host} failed ${failuresMax} times in a row` };
    await log.info(`starting ${name} (${host})`);
    failures++;
    const prompt = hasConversation(wish, entry) ? undefined : request.prompt;
    const { pane, note } = await startAgent({ ...request, team, prompt, resume: true });
    failures = 0;
    if (pane.status === "WAITING") await log.info(`${name} is waiting for you`, howToAnswer(pane.target));
    const action = pane.action === "started" || pane.action === "resumed" ? pane.action : "kept";
    return { name, action, dir, reason: note ?? null };
  };
  for (const wish of wishes) {
    const { name, cwd: dir } = wish;
    const failed = (error: unknown): TeamResult | Promise<TeamResult> => {
      if (!(error instanceof AlreadyRunningError)) return failure(name, dir, error);
      failures--;
      return { name, action: "kept", dir, reason: error.message };
    };
    results.push(await start(wish).catch(failed));
  }
  return results;
}

async function foresee(db: Database | undefined, wish: Wish): Promise<TeamResult> {
  const { name, cwd: dir } = wish;
  try {
    const running = db && asRunning(db, wish);
    if (running) return running;
    requestOf(wish);
  } catch (error) {
    return failure(name, dir, error);
  }
  const action = hasConversation(wish, db && readEntry(db, wish)) ? "resumed" : "started";
  return { name, action, dir, reason: "dry run: nothing was done" };
}

/** The agents to bring up. It logs why it leaves out any that a person might expect. */
async function choose(db: Database | undefined, team: string, listed: Wish[] | undefined, names: string[]) {
  const entries = (db ? entriesOf(db, team) : []).filter(({ name }) => !listed?.some((it) => sameName(it.name, name)));
  if (names.length > 0) return pick([...(listed ?? []), ...entries.map(fromRoster)], names);
  if (!db || entries.length === 0) return listed ?? [];
  const hub = await openHub();
  const members = await hub.who().finally(() => hub.close());
  const wishes = [...(listed ?? [])];
  for (const entry of entries.filter(({ name }) => members.some((it) => sameName(it.name, name)))) {
    const { name, host, launch } = entry;
    const presence = presenceOf(entry, recordOf(db, entry));
    if (presence === "left") continue;
    if (presence === "running" && listed) await log.info(`${name} is running, but is not in the team file`);
    else if (presence !== "running" && !launch) {
      const hint = `to bring it back, in its folder: belay pane start ${name} --host ${host} --resume`;
      await log.info(`${name} was not started, since its flags are not known`, hint);
    } else if (listed) await log.info(`${name} is not in the team file`, `to bring it back too: belay up ${name}`);
    else wishes.push(fromRoster(entry));
  }
  return wishes;
}

export async function up({ names, file: named, yes, dryRun }: UpOptions): Promise<TeamResult[]> {
  const project = projectOf(process.cwd());
  const team = project.root;
  // A bare repository has no files of its own.
  const home = gitFolder(team) ? team : project.worktree;
  const file = readTeamFile(named === undefined ? `${home}/belay.toml` : resolve(named));
  if (!file && named !== undefined)
    throw new UsageError(`there is no team file ${quoted(named)}`, { hint: "give --file the path of one" });
  const listed = file && (await Promise.all(file.agents.map((agent) => fromFile(agent, team, home))));
  const wishes = await looking((db) => choose(db, team, listed, names));
  if (wishes.length === 0) {
    const example = `[agents.builder]\n  host = "claude"`;
    await log.info(`no agent of ${team} is to be brought back. To start a team, write ${home}/belay.toml:`, example);
    return [];
  }
  if (dryRun) {
    if (file) await log.info(`${file.path} runs:`, describeTeam(file.agents));
    return looking((db) => Promise.all(wishes.map((wish) => foresee(db, wish))));
  }
  refuseExposedState(project);
  if (file && wishes.some((wish) => wish.listed)) await requireTrust(team, file, { yes });

  return inTurn(async () => {
    const [db, hub] = [await openPrivateStore(), await openHub()];
    try {
      await clearUpAfterOutage(db);
      // From the top, so that the folders of a project that is no repository do not each become a project.
      for (const host of new Set(wishes.flatMap(({ listed }) => listed?.host ?? []))) await setUpAloud(host, home);
      const byHost = [...Map.groupBy(wishes, ({ host }) => host).values()];
      const results = (await Promise.all(byHost.map((own) => startHost(db, hub, team, own)))).flat();
      return wishes.flatMap(({ name }) => results.filter((it) => it.name === name));
    } finally {
      db.close();
      await hub.close();
    }
  });
}
