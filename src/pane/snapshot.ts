/** Everything that one check looks at, read once. */

import { findSessions, isLive, type Session } from "../agents/sessions.ts";
import { type Config, loadConfig } from "../config/load.ts";
import { errorMessage } from "../errors.ts";
import type { Hub, Member } from "../hub/hub.ts";
import { openHub } from "../hub/open.ts";
import { log } from "../log.ts";
import { pidOf } from "../process/identity.ts";
import { type ProcessTable, readTable } from "../process/table.ts";
import { awakeMs } from "../runtime/awake.ts";
import type { Database } from "../store/database.ts";
import { openPrivateStore } from "../store/private.ts";
import { wallMs } from "../time.ts";
import { Kinds, type Known } from "./agents/kinds.ts";
import type { Moment } from "./progress.ts";
import type { PaneRecord } from "./record.ts";
import { covers, type Settings } from "./settings.ts";
import type { CapturedPane, Server } from "./tmux/listing.ts";
import { observe } from "./tmux/observe.ts";

/** A hub on another machine that is down must not hold up the check. */
const hubPatienceMs = 2000;

export interface Watchdog {
  settings: Settings;
  config: Config;
  kinds: Kinds;
  db: Database;
  /** Undefined while it cannot be reached. Panes are judged all the same. */
  hub: Hub | undefined;
}

export interface Snapshot extends Watchdog {
  now: Moment;
  server: Server;
  panes: CapturedPane[];
  table: ProcessTable;
  /** By owner, and by pane id. The newest first. */
  sessions: Map<string | null, Session[]>;
  sessionsByPane: Map<string | null, Session[]>;
  /** In lower case. */
  liveNames(): Set<string>;
  members: Map<string, Member>;
}

export async function hubFailed(error: unknown): Promise<undefined> {
  await log.warn(`cannot use the hub: ${errorMessage(error)}`, "See: belay doctor");
  return undefined;
}

export async function withWatchdog<Result>(settings: Settings, use: (watchdog: Watchdog) => Promise<Result>) {
  const config = await loadConfig();
  const db = await openPrivateStore();
  const hub = await openHub({ patienceMs: hubPatienceMs }).catch(hubFailed);
  try {
    return await use({ settings, config, kinds: new Kinds(config.pane?.agents), db, hub });
  } finally {
    db.close();
    await hub?.close();
  }
}

export async function membersOf(hub: Hub | undefined): Promise<Map<string, Member>> {
  const members = await hub?.who().catch(hubFailed);
  return new Map(members?.map((member) => [member.name.toLowerCase(), member]));
}

/** The later entry wins, and hooks have the last word. */
function knownHosts(kinds: Kinds, records: PaneRecord[], sessions: Session[]): Known[] {
  const started = records.flatMap(({ opened, agent }): Known[] => {
    const [host, process] = [opened && agent && kinds.named(agent.kind).host, agent?.processes[0]];
    return host && process ? [[process, { host, guessed: true }]] : [];
  });
  const hooked = sessions.flatMap(({ host, owner, shared }): Known[] => (owner && !shared ? [[owner, { host }]] : []));
  return [...started, ...hooked];
}

/** `records` are those of every server. */
export async function takeSnapshot(watchdog: Watchdog, records: PaneRecord[]): Promise<Snapshot> {
  const wanted = ({ session }: { session: string }) => covers(watchdog.settings.sessions, session);
  const lastAt = records.reduce((at, { checkedAt }) => Math.max(at, checkedAt), 0);
  const likely = records.filter((record) => record.checkedAt === lastAt && wanted(record)).map(({ pane }) => pane);
  // tmux works while the table is read.
  const [first, table, members] = await Promise.all([observe(wanted, likely), readTable(), membersOf(watchdog.hub)]);
  // An agent that is missing from the table may have left its last words only after that look.
  const justGone = records.some(
    ({ server, agent }) =>
      server === first.server.id &&
      agent &&
      !(agent.over ?? agent.down) &&
      (table.get(pidOf(agent.processes[0]))?.state ?? "zombie") === "zombie",
  );
  const { server, panes } = justGone
    ? await observe(
        wanted,
        first.panes.map(({ id }) => id),
      )
    : first;
  const sessions = findSessions(watchdog.db);
  let liveNames: Set<string> | undefined;
  return {
    ...watchdog,
    kinds: watchdog.kinds.knowing(knownHosts(watchdog.kinds, records, sessions)),
    now: { at: wallMs(), awakeMs: awakeMs() },
    server,
    panes,
    table,
    sessions: Map.groupBy(sessions, ({ owner }) => owner),
    sessionsByPane: Map.groupBy(sessions, ({ pane }) => pane),
    liveNames: () => (liveNames ??= new Set(sessions.filter(isLive).map(({ name }) => name.toLowerCase()))),
    members,
  };
}
