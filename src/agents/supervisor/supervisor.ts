/** The one background process of a state folder. It observes every agent, and acts only through the watchdog. */
import { modifiedAt } from "#runtime/modified";
import type { Config } from "../../config/load.ts";
import { plan } from "../../delivery/plan.ts";
import { confirmLate, mayShowLate, observeDeath } from "../../delivery/receipts.ts";
import { errorMessage } from "../../errors.ts";
import { hosts } from "../../hosts/hosts.ts";
import { repeatReportMs } from "../../hub/limits.ts";
import { reviewNeeds } from "../../needs/review.ts";
import { openNeeds } from "../../needs/store.ts";
import { clearUpAfterOutage } from "../../pane/outage.ts";
import { isActive } from "../../pane/watchdogs.ts";
import { liveness } from "../../process/identity.ts";
import { awaitLock, isLocked } from "../../runtime/lock.ts";
import { projectsFile } from "../../setup/settings.ts";
import { type Database, unsynced } from "../../store/database.ts";
import { openIfThere } from "../../store/existing.ts";
import { refuseNewer } from "../../store/migrate.ts";
import { privateFormat } from "../../store/private.ts";
import { pause, wallMs } from "../../time.ts";
import { lagMsMax, observe, observeStatus, publish } from "../observe.ts";
import type { Agent } from "../record.ts";
import { limitIsUp } from "../reduce.ts";
import { watchLockFile } from "../sessions.ts";
import { Alerts } from "./alerts.ts";
import { Checks, takeOverWatchdogs } from "./checks.ts";
import { Hubs } from "./hubs.ts";
import { MailAlarms } from "./mail.ts";
import { OwedWork } from "./owed.ts";
import { supervisorLockFile } from "./start.ts";
import { hasWork, isHost, isInUse, processesOf, readTeam, type Team } from "./team.ts";

/** How often it looks for exits: at rest, and while a turn is open, when it reads status files too. */
const restingMs = 1000;
const busyMs = 400;

/** How often it does a whole round while every agent is at rest and the store does not change. */
const quietMs = 5000;

/** How often it reads the screens of those that are not known to be idle. A screen is believed two seconds late. */
const screenMs = 2500;

/** Several minutes' worth. Past that the error is not going to pass, and it could never tell that its work is over. */
const failedRoundsMax = 600;

/** Whoever asks whether the lock is held takes it for an instant. */
const lockMsMax = 100;

/** Gemini ends a turn that failed like any other, so a screen is still read for this long after the last hook. */
const afterTurnMs = lagMsMax + 2 * screenMs;

/** Its hooks say when it has something to do, so nothing need look at it. */
function isAtRest({ state, session, observed }: Agent, now: number): boolean {
  const needsNoScreen = observed.screen !== undefined || now - (observed.hookAt ?? 0) > afterTurnMs;
  return state === "idle" && session !== undefined && !observed.offScreen && needsNoScreen;
}

class Supervisor {
  readonly #hubs = new Hubs(() => this.db.stranded);
  readonly #checks: Checks;
  readonly #alerts: Alerts;
  readonly #owed: OwedWork;
  readonly #mail = new MailAlarms(() => this.#sleep.abort());
  /** What is under way. Nothing waits for it, so that a hub or a tmux that hangs hides no death. */
  readonly #jobs = new Set<string>();
  #sleep = new AbortController();
  #team: Team = { agents: [], running: [], watched: [] };
  /** Of the store and the settings, when the team was read. Empty before the first round, and after one that failed. */
  #version = "";
  #lookedAt = 0;
  #publishedAt = 0;
  #lastFailure = "";
  #alertAt: number | undefined;

  constructor(private readonly db: Database) {
    this.#checks = new Checks(db);
    this.#owed = new OwedWork(db, this.#hubs);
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

  #versionNow(): string {
    const changes = this.db.get("SELECT data_version, total_changes() FROM pragma_data_version");
    return `${JSON.stringify(changes)} ${modifiedAt(projectsFile())}`;
  }

  #refresh(): Team {
    const { db } = this;
    const version = this.#versionNow();
    // The store does not change when a limit runs out, or when a `pane --daemon` dies.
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
    // Only other programs are described in the config, so the hosts are still read while it is broken.
    const config = agents.every(({ host }) => isHost(host)) ? ({} as Config) : await loadConfig().catch(this.#failed);
    const kinds = new Kinds(config?.pane?.agents);
    const now = wallMs();
    for (const { agent, pane, process } of await screensOf(agents.filter(({ host }) => config || isHost(host)))) {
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
    for (const agent of alive) {
      const { name, session } = agent;
      if (session && mayShowLate(agent, now))
        this.#start(`receipts ${name}`, async () => confirmLate(await this.#stores(agent), session));
    }
    const active = alive.filter((agent) => !isAtRest(agent, now));
    for (const agent of active) {
      if (agent.session)
        this.#start(`status ${agent.name}`, async () => observeStatus(await this.#stores(agent), agent));
    }
    if (Math.abs(now - this.#lookedAt) >= screenMs && active.some(({ pane }) => pane)) {
      this.#lookedAt = now;
      // A job for each tmux server, so that one that hangs hides no other's screens.
      for (const [socket, own] of Map.groupBy(active, ({ socket }) => socket))
        if (socket) this.#start(`screens ${socket}`, () => this.#lookAtScreens(own));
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
      ...panes.flatMap(({ agent, status }) =>
        agent?.notice && status !== "RESTARTING" ? `${agent.processes} notice` : [],
      ),
      ...agents.flatMap((agent) => {
        const { name, state, since, observed } = agent;
        // The watchdog has already given up on it.
        if (state === "dead" && observed.unaided) return [];
        const mail = this.#mail.newest(name);
        return [
          ...(state === "dead" ? [`${name} ${state} ${since}`] : []),
          ...(limitIsUp(observed, now) ? [`${name} ${observed.limit?.retryAt}`] : []),
          ...(mail ? [`${name} ${mail}`] : []),
        ];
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

  /** Gives whether there is still anything to look after. */
  async #round(): Promise<boolean> {
    if (this.#version === "") {
      await clearUpAfterOutage(this.db);
      await takeOverWatchdogs(this.db);
    }
    const last = this.#team;
    const [team, now] = [this.#refresh(), wallMs()];
    this.#observe(team, now);
    this.#watch(team, now);
    if (team !== last) await reviewNeeds(this.db, team.agents);
    this.#alertAt = await this.#alerts.step(team !== last);
    if (this.#owed.isDue(team.agents, now)) this.#start("owed", () => this.#owed.look(team.agents));
    if (!this.#checks.busy) await this.#dropIdleWatches(team);
    return hasWork(team) || this.#checks.busy || (this.#alertAt ?? this.#owed.pendingAt) !== undefined;
  }

  /** Deletes each request for a watchdog that has no agent left, and so the environment that was stored with it. */
  async #dropIdleWatches(team: Team): Promise<void> {
    const { db } = this;
    const inUse = ({ watched, running }: Team) =>
      watched.filter((it) => isInUse(it, running)).map(({ watch }) => watch.socket);
    const idle = "supervised WHERE socket NOT IN (SELECT value FROM json_each(?))";
    if (!db.get(`SELECT 1 FROM ${idle}`, JSON.stringify(inUse(team)))) return;
    await db.write(() => db.run(`DELETE FROM ${idle}`, JSON.stringify(inUse(readTeam(db)))), unsynced);
  }

  /** Returns when the next round is due. While the whole team is at rest, it looks only for an exit or a change. */
  async #rest(): Promise<void> {
    const [team, now, { signal }] = [this.#team, wallMs(), this.#sleep];
    const isBusy =
      this.#jobs.size > 0 || team.running.some(({ observed, state }) => observed.turn.open || state === "waiting");
    const isQuiet = !isBusy && !this.#checks.pressed && team.running.every((agent) => isAtRest(agent, now));
    const roundMs = isQuiet ? Math.min(quietMs, ...team.watched.map(({ watch }) => watch.intervalMs)) : 0;
    const lookMs = isBusy ? busyMs : restingMs;
    const dueAt = Math.min(now + Math.max(roundMs, lookMs), this.#alertAt ?? Number.POSITIVE_INFINITY);
    const processes = [...processesOf(team)];
    const isNews = () => this.#versionNow() !== this.#version || processes.some((it) => liveness(it) === "dead");
    // The time of day can be set back.
    const leftMs = () => (wallMs() < now ? 0 : dueAt - wallMs());
    do await pause(Math.min(lookMs, leftMs()), signal);
    while (!signal.aborted && leftMs() > 0 && !isNews());
    if (signal.aborted) this.#sleep = new AbortController();
  }

  /** Throws when it can no longer use the store. After any other error, the round is done again. */
  async run(): Promise<void> {
    for (let failures = 0; ; await this.#rest()) {
      this.db.check();
      // If a newer Belay has migrated the store, its supervisor needs the lock.
      refuseNewer(this.db, privateFormat);
      try {
        if (!(await this.#round()) && this.#jobs.size === 0) return;
        failures = 0;
      } catch (error) {
        if (++failures > failedRoundsMax) throw error;
        this.#version = "";
        await this.#failed(error);
      }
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
        await supervisor.run();
        await clearUpAfterOutage(db);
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
