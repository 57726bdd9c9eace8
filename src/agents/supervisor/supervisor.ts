/** The one background process of a state folder. It observes every agent, and acts only through the watchdog. */
import { modifiedAt } from "#runtime/modified";
import { plan } from "../../delivery/plan.ts";
import { observeDeath } from "../../delivery/receipts.ts";
import { errorMessage } from "../../errors.ts";
import { hosts } from "../../hosts/hosts.ts";
import { type HostName, hostNames } from "../../hosts/profile.ts";
import { repeatReportMs } from "../../hub/limits.ts";
import { reviewNeeds } from "../../needs/review.ts";
import { openNeeds } from "../../needs/store.ts";
import { loadRecords, type PaneRecord } from "../../pane/record.ts";
import { covers } from "../../pane/settings.ts";
import { isActive, needsWatching, type Watch, watches } from "../../pane/watchdogs.ts";
import { liveness } from "../../process/identity.ts";
import { awaitLock, isLocked } from "../../runtime/lock.ts";
import { projectsFile, readProjects, setupFor } from "../../setup/settings.ts";
import { type Database, unsynced } from "../../store/database.ts";
import { openIfThere } from "../../store/existing.ts";
import { refuseNewer } from "../../store/migrate.ts";
import { privateFormat } from "../../store/private.ts";
import { pause, wallMs } from "../../time.ts";
import { lagMsMax, observe, observeStatus, publish } from "../observe.ts";
import { type Agent, allAgents } from "../record.ts";
import { limitIsUp } from "../reduce.ts";
import { watchLockFile } from "../sessions.ts";
import { Alerts } from "./alerts.ts";
import { Checks, takeOverWatchdogs } from "./checks.ts";
import { Hubs } from "./hubs.ts";
import { MailAlarms } from "./mail.ts";
import { supervisorLockFile } from "./start.ts";

/** How often it looks for exits: at rest, and while a turn is open, when it reads status files too. */
const restingMs = 1000;
const busyMs = 400;

/** How often it reads the screens of those that are not known to be idle. A screen is believed two seconds late. */
const screenMs = 2500;

/** Whoever asks whether the lock is held takes it for an instant. */
const lockMsMax = 100;

const isHost = (label: string): label is HostName => hostNames.includes(label as HostName);

/** Gemini ends a turn that failed like any other, so a screen is still read for this long after the last hook. */
const afterTurnMs = lagMsMax + 2 * screenMs;

/** Its hooks say when it has something to do, so nothing need look at it. */
function isAtRest({ state, session, observed }: Agent, now: number): boolean {
  const isSettled = observed.screen !== undefined || now - (observed.hookAt ?? 0) > afterTurnMs;
  return state === "idle" && session !== undefined && !observed.offScreen && isSettled;
}

/** What there is to look after, as the private store has it. */
interface Team {
  agents: Agent[];
  /** Those of `agents` that are running, as far as is recorded. */
  running: Agent[];
  watched: { watch: Watch; panes: PaneRecord[]; agents: Agent[] }[];
}

const isInUse = ({ panes, agents }: Team["watched"][number], running: Agent[]) =>
  panes.length > 0 || agents.some((it) => running.includes(it));

function readTeam(db: Database): Team {
  const projects = readProjects();
  const wanted = watches(db).filter(isActive);
  const records = wanted.length > 0 ? loadRecords(db) : [];
  const all = allAgents(db);
  const watched = wanted.map((watch) => {
    const here = records.filter(({ socket }) => socket === watch.socket);
    const outside = here.filter(({ session }) => !covers(watch.sessions, session));
    const agents = all.filter(({ socket, pane }) => socket === watch.socket && !outside.some((it) => it.pane === pane));
    return { watch, panes: here.filter((it) => !outside.includes(it) && needsWatching(it)), agents };
  });
  const isSetUp = ({ host, session, dir }: Agent) =>
    session ? projects[session.project]?.[host] : isHost(host) && dir && setupFor(host, dir);
  const agents = all.filter((agent) => isSetUp(agent) || watched.some((it) => it.agents.includes(agent)));
  const running = agents.filter(({ observed, process }) => !observed.end && liveness(process) !== "unknown");
  return { agents, running, watched };
}

class Supervisor {
  readonly #hubs = new Hubs(() => this.db.stranded);
  readonly #checks: Checks;
  readonly #alerts: Alerts;
  readonly #mail = new MailAlarms(() => this.#sleep.abort());
  /** What is under way. Nothing waits for it, so that a hub or a tmux that hangs hides no death. */
  readonly #jobs = new Set<string>();
  #sleep = new AbortController();
  #team: Team = { agents: [], running: [], watched: [] };
  #version = "";
  #lookedAt = 0;
  #publishedAt = 0;
  #lastFailure = "";
  #alertAt: number | undefined;

  constructor(private readonly db: Database) {
    this.#checks = new Checks(db);
    this.#alerts = new Alerts(db, this.#hubs, { start: (job, work) => this.#start(job, work), failed: this.#failed });
  }

  #failed = async (error: unknown): Promise<void> => {
    const message = errorMessage(error);
    if (message === this.#lastFailure || this.db.stranded) return;
    this.#lastFailure = message;
    await (await import("../../pane/log.ts")).writeLog(`error: ${message}`);
  };

  #start(job: string, work: () => Promise<unknown>): void {
    if (this.#jobs.has(job)) return;
    this.#jobs.add(job);
    void work()
      .catch(this.#failed)
      .finally(() => this.#jobs.delete(job));
  }

  async #stores(agent: Agent) {
    return { db: this.db, hub: await this.#hubs.of(agent) };
  }

  #refresh(): Team {
    const { db } = this;
    const changes = db.get("SELECT data_version, total_changes() FROM pragma_data_version");
    const version = `${JSON.stringify(changes)} ${modifiedAt(projectsFile())}`;
    // A limit ends, and a daemon dies, with no change to the store.
    const timed = this.#team.running.some(
      ({ state, observed }) => state === "limited" && limitIsUp(observed, wallMs()),
    );
    if (version !== this.#version || timed || !this.#team.watched.every(({ watch }) => isActive(watch))) {
      this.#team = readTeam(db);
      for (const agent of this.#team.running) if (agent.remote) void this.#hubs.of(agent);
    }
    this.#version = version;
    return this.#team;
  }

  async #lookAtScreens(agents: Agent[]): Promise<void> {
    const [{ screensOf }, { lookOf }, { Kinds }, { loadConfig }] = await Promise.all([
      import("../../pane/tmux/screens.ts"),
      import("../../pane/report.ts"),
      import("../../pane/agents/kinds.ts"),
      import("../../config/load.ts"),
    ]);
    const kinds = new Kinds(agents.every(({ host }) => isHost(host)) ? [] : (await loadConfig()).pane?.agents);
    const now = wallMs();
    for (const { agent, pane, process } of await screensOf(agents)) {
      const own = isHost(agent.host)
        ? hosts[agent.host].screen.ownStatus?.({ ...pane, processes: [process] })
        : undefined;
      const look = lookOf(kinds.named(agent.host).read(pane.lines), own?.state, now, agent.observed);
      await observe(await this.#stores(agent), agent, look);
    }
  }

  /** Renews the lease on each state, and makes up for whatever a hook could not publish. */
  async #publish(agents: Agent[]): Promise<void> {
    const placed = await Promise.all(agents.map(async (agent) => ({ agent, hub: await this.#hubs.of(agent) })));
    const byHub = [...Map.groupBy(placed, ({ hub }) => hub)];
    await Promise.all(
      byHub.map(([hub, own]) =>
        publish(
          { db: this.db, hub },
          own.map(({ agent }) => agent),
        ),
      ),
    );
  }

  #observe({ running }: Team, now: number): void {
    const alive = running.filter((agent) => {
      if (liveness(agent.process) !== "dead") return true;
      this.#start(`death ${agent.name}`, async () => observeDeath(await this.#stores(agent), agent));
      return false;
    });
    const active = alive.filter((agent) => !isAtRest(agent, now));
    for (const agent of active) {
      if (agent.session)
        this.#start(`status ${agent.name}`, async () => observeStatus(await this.#stores(agent), agent));
    }
    if (Math.abs(now - this.#lookedAt) >= screenMs && active.some(({ pane }) => pane)) {
      this.#lookedAt = now;
      this.#start("screens", () => this.#lookAtScreens(active));
    }
    if (Math.abs(now - this.#publishedAt) >= repeatReportMs) {
      this.#publishedAt = now;
      this.#start("publish", () => this.#publish(alive));
    }
  }

  /** Why the watchdog should check now, rather than at its interval. */
  #causes({ panes, agents }: Team["watched"][number], now: number): string[] {
    const exits = panes.flatMap(({ agent }) => (agent?.down ? [] : (agent?.processes ?? [])));
    return [
      ...exits.filter((process) => liveness(process) === "dead"),
      ...agents.flatMap((agent) => {
        const { name, state, since, observed } = agent;
        const mail = this.#mail.newest(name);
        return [
          ...(state === "dead" ? [`${name} ${state} ${since}`] : []),
          ...(limitIsUp(observed, now) ? [`${name} ${observed.limit?.retryAt}`] : []),
          ...(mail ? [`${name} ${mail}`] : []),
        ].filter(() => !(state === "dead" && observed.unaided));
      }),
    ];
  }

  #watch({ watched, running }: Team, now: number): void {
    const needsKeys = ({ state, observed, session }: Agent) => {
      const listening = session !== undefined && isLocked(watchLockFile(session));
      // Whether its permission checks allow that is for the watchdog to say.
      const keys = { by: "keys", listening, session: { unchecked: false, unattended: false } } as const;
      return state === "idle" && plan(observed, keys, now).do === "wake";
    };
    const unheard = watched
      .flatMap(({ agents }) => agents)
      .filter((agent) => running.includes(agent) && needsKeys(agent));
    this.#mail.listenFor(new Map(unheard.map((agent) => [agent.name, () => this.#hubs.of(agent)])));
    for (const it of watched) {
      const causes = this.#causes(it, now);
      // At a short interval, checks of nothing would keep the supervisor busy for ever.
      if (causes.length > 0 || isInUse(it, running)) void this.#checks.consider(it.watch, causes).catch(this.#failed);
    }
  }

  /** One round. Gives whether there is still anything to look after. */
  async step(): Promise<boolean> {
    this.db.check();
    // A newer Belay has migrated the store, and its supervisor needs the lock.
    refuseNewer(this.db, privateFormat);
    const last = this.#team;
    const [team, now] = [this.#refresh(), wallMs()];
    this.#observe(team, now);
    this.#watch(team, now);
    if (team !== last) await reviewNeeds(this.db, team.agents).catch(this.#failed);
    this.#alertAt = await this.#alerts.step(team !== last);
    const alerting = this.#alertAt !== undefined;
    if (!this.#checks.busy) await this.#dropIdleWatches(team);
    return (
      team.running.length > 0 || alerting || this.#checks.busy || team.watched.some(({ panes }) => panes.length > 0)
    );
  }

  /** With its last agent, a request goes, and the environment that was stored with it. */
  async #dropIdleWatches(team: Team): Promise<void> {
    const { db } = this;
    const inUse = ({ watched, running }: Team) =>
      watched.filter((it) => isInUse(it, running)).map(({ watch }) => watch.socket);
    const idle = "supervised WHERE socket NOT IN (SELECT value FROM json_each(?))";
    if (!db.get(`SELECT 1 FROM ${idle}`, JSON.stringify(inUse(team)))) return;
    await db.write(() => db.run(`DELETE FROM ${idle}`, JSON.stringify(inUse(readTeam(db)))), unsynced);
  }

  async run(): Promise<void> {
    while ((await this.step()) || this.#jobs.size > 0) {
      const waiting = this.#team.running.every(({ observed, state }) => !observed.turn.open && state !== "waiting");
      const restMs = waiting && this.#jobs.size === 0 ? restingMs : busyMs;
      await pause(Math.min(restMs, (this.#alertAt ?? Number.POSITIVE_INFINITY) - wallMs()), this.#sleep.signal);
      if (this.#sleep.signal.aborted) this.#sleep = new AbortController();
    }
  }

  /** The ids of the open needs that it has seen. */
  get needs(): string[] {
    return this.#alerts.needs;
  }

  async close(): Promise<void> {
    this.#mail.listenFor(new Map());
    await this.#hubs.close();
  }
}

const hasWork = ({ running, watched }: Team) => running.length > 0 || watched.some(({ panes }) => panes.length > 0);

/** Returns at once if another is running, and otherwise once no agent and no alert is left. */
export async function supervise(): Promise<void> {
  process.chdir("/");
  const db = await openIfThere();
  if (!db) return;
  let known: string[];
  try {
    do {
      const lock = await awaitLock(supervisorLockFile(), lockMsMax);
      if (!lock) return;
      const supervisor = new Supervisor(db);
      try {
        await takeOverWatchdogs(db);
        await supervisor.run();
        known = supervisor.needs;
      } finally {
        await supervisor.close().finally(lock.release);
      }
      // An agent or a need that came just now found the lock held, and started no other.
    } while (hasWork(readTeam(db)) || openNeeds(db).some(({ id }) => !known.includes(id)));
  } finally {
    db.close();
  }
}
