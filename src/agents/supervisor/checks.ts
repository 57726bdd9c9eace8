/** Has the watchdog check the panes that it was asked to: at its interval, and at once when there is cause. */
import { run } from "#runtime/run";
import { selfCommand } from "#runtime/self";
import type { Environment } from "../../hosts/screen-profile.ts";
import { addWatch, dropHeartbeat, type Watch } from "../../pane/watchdogs.ts";
import { liveness, pidOf } from "../../process/identity.ts";
import { readEnviron } from "../../process/read.ts";
import { type Database, unsynced } from "../../store/database.ts";
import { wallMs } from "../../time.ts";

/** A screen can lag what it is about to show, so a cause that lasts gets a check at each of these ages. */
const repeatsMs = [0, 2000, 6000];

/** A check that restarts an agent lasts until that is up, and others must not wait for it. */
const runningMax = 4;

/** Far longer than a check whose restarts all time out. */
const checkMsMax = 10 * 60_000;

/** A check prints a line a pane. */
const outputBytesMax = 16 * 1024 * 1024;

interface Progress {
  running: number;
  /** For each cause: when it was first seen, and how many checks it has had. */
  causes: Map<string, { at: number; checks: number }>;
}

export class Checks {
  readonly #progress = new Map<string, Progress>();

  constructor(private readonly db: Database) {}

  get busy(): boolean {
    return [...this.#progress.values()].some(({ running }) => running > 0);
  }

  /** Whether a check is under way, or a cause has one to come. */
  get pressed(): boolean {
    const causes = [...this.#progress.values()].flatMap((progress) => [...progress.causes.values()]);
    return this.busy || causes.some(({ checks }) => checks < repeatsMs.length);
  }

  /** In a process of its own, with the environment of whoever asked for it. That also keeps the supervisor small. */
  async #check({ socket, sessions }: Watch): Promise<void> {
    const { db } = this;
    const stored = db.get<{ env: string | null }>("SELECT env FROM supervised WHERE socket = ?", socket)?.env;
    const asked: Environment = stored ? JSON.parse(stored) : process.env;
    const env = { ...asked, TMUX: `${socket},0,0`, TMUX_PANE: "", PANE_WATCHDOG_SESSIONS: sessions.join() };
    const { status, stderr } = await run([...selfCommand(), "pane", "--json"], {
      env,
      timeoutMs: checkMsMax,
      outputBytesMax,
    });
    const failure = status === 0 ? null : (/^belay: error: (.*)/m.exec(stderr)?.[1] ?? "its check was ended");
    const sql = "UPDATE supervised SET beatAt = ?, failure = ? WHERE socket = ?";
    await db.write(() => db.run(sql, wallMs(), failure, socket), unsynced);
  }

  /** Starts a check if one is due. A cause is any text that stays the same for as long as it lasts. */
  async consider(watch: Watch, causes: string[]): Promise<void> {
    const now = wallMs();
    const key = watch.process ?? `${watch.socket}`;
    const progress = this.#progress.get(key) ?? { running: 0, causes: new Map() };
    progress.causes = new Map(causes.map((cause) => [cause, progress.causes.get(cause) ?? { at: now, checks: 0 }]));
    this.#progress.set(key, progress);
    const due = [...progress.causes.values()].filter(
      ({ at, checks }) => now - at >= (repeatsMs[checks] ?? Number.POSITIVE_INFINITY),
    );
    const regular = !watch.process && progress.running === 0 && Math.abs(now - watch.beatAt) >= watch.intervalMs;
    if ((due.length === 0 && !regular) || progress.running >= runningMax) return;
    for (const cause of due) cause.checks++;
    // A daemon is asked to do the check, since it prints the result. Should its pid be reused, SIGURG is harmless.
    if (watch.process)
      return void (liveness(watch.process) === "alive" && process.kill(pidOf(watch.process), "SIGURG"));
    progress.running++;
    await this.#check(watch).finally(() => progress.running--);
  }
}

/** An older Belay's watchdog cannot open today's store. Takes its environment, and lets it finish its check and end. */
export async function takeOverWatchdogs(db: Database): Promise<void> {
  type Former = Pick<Watch, "socket" | "intervalMs" | "beatAt"> & { process: string; sessions: string };
  for (const former of db.all<Former>("SELECT * FROM former_watchdogs ORDER BY intervalMs")) {
    const variables = readEnviron(pidOf(former.process));
    const env = variables ? Object.fromEntries(variables) : (process.env as Environment);
    const isAlive = () => liveness(former.process) === "alive";
    await db.write(() => {
      if (isAlive()) addWatch(db, { ...former, sessions: JSON.parse(former.sessions) }, env);
      dropHeartbeat(db, former.process);
      db.run("DELETE FROM former_watchdogs WHERE process = ?", former.process);
    });
    if (isAlive()) process.kill(pidOf(former.process), "SIGTERM");
  }
}
