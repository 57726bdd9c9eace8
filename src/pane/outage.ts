/** What is left when a tmux server goes with all its agents, as at a reboot. */
import { type Agent, updateAgent } from "../agents/record.ts";
import { identify, isOfEarlierBoot, liveness, parseIdentity } from "../process/identity.ts";
import { system } from "../process/read.ts";
import { type Database, unsynced } from "../store/database.ts";
import { eraseDeleted } from "../store/private.ts";
import { type Entry, findEntries, presenceOf, recordOf } from "../team/roster.ts";
import { forgetPane, loadRecords } from "./record.ts";
import { serverPid } from "./tmux/listing.ts";

function isFromEarlierBoot(process: string | null | undefined): boolean {
  const identity = parseIdentity(process);
  return identity !== undefined && isOfEarlierBoot(identity);
}

/** `process` is one that ran under it, which tells the boot and the namespace that its pid belongs to. */
function isGone(server: number | null, process: string | null | undefined): boolean {
  if (server === null || (process && liveness(process) !== "dead")) return false;
  return isFromEarlierBoot(process) || !identify(server);
}

function lost(db: Database): { entry: Entry; agent: Agent }[] {
  return findEntries(db, "launch NOT NULL AND NOT down").flatMap((entry) => {
    const agent = recordOf(db, entry);
    return agent && presenceOf(entry, agent) === "lost" ? { entry, agent } : [];
  });
}

export interface Outage {
  project: string;
  names: string[];
}

/** The teams that are down, and were not taken down. One that crashed in a pane that is still there is not among them. */
export function outages(db: Database, isMember: (name: string) => boolean): Outage[] {
  const entries = lost(db)
    .filter(({ entry, agent }) => agent.state === "ended" || isGone(entry.server, agent.process))
    .flatMap(({ entry }) => (isMember(entry.name) ? entry : []));
  return [...Map.groupBy(entries, ({ team }) => team)].map(([project, own]) => ({
    project,
    names: own.map(({ name }) => name),
  }));
}

/** The changes that drop the environments of panes which have gone. What else is known of them is a check's to report. */
function environmentDrops(db: Database): (() => unknown)[] {
  const records = loadRecords(db);
  const open = records.filter(({ server, agent }) => !isGone(serverPid(server), agent?.processes[0]));
  const sql = "SELECT rowid AS id, server, pane FROM pane_launches WHERE launch -> '$.env' NOT NULL";
  const launches = db.all<{ id: number; server: string; pane: string }>(sql).filter(({ server, pane }) => {
    const record = records.find((it) => it.server === server && it.pane === pane);
    return isGone(serverPid(server), record?.agent?.processes[0]);
  });
  const noted = db
    .all<{ id: number; server: number; owner: string }>(
      `SELECT it.rowid AS id, server, owner FROM noted_launches AS it JOIN sessions USING (run)
       WHERE seen -> '$.launch.env' NOT NULL`,
    )
    .filter(({ server, owner }) => isGone(server, owner));
  return [
    ...launches.map(({ id }) => () => {
      db.run("UPDATE pane_launches SET launch = json_remove(launch, '$.env') WHERE rowid = ?", id);
    }),
    ...noted.map(({ id }) => () => {
      db.run("UPDATE noted_launches SET seen = json_remove(seen, '$.launch.env') WHERE rowid = ?", id);
    }),
    ...["supervised", "alert_contexts"].flatMap((table) =>
      db
        .all<{ socket: string }>(`SELECT socket FROM ${table}`)
        .filter(({ socket }) => records.some((it) => it.socket === socket) && !open.some((it) => it.socket === socket))
        .map(({ socket }) => () => {
          // An alert that is still to come runs with the watchdog's variables.
          const alerting = db.get("SELECT 1 FROM needs WHERE closedAt IS NULL AND socket = ?", socket);
          if (table === "supervised" || !alerting) db.run(`DELETE FROM ${table} WHERE socket = ?`, socket);
        }),
    ),
  ];
}

/**
 * Call it when no supervisor has been watching. Agents that went with their server meanwhile wait for `belay up`, and
 * are no need each, since the person who rebooted knows.
 */
export async function clearUpAfterOutage(db: Database): Promise<void> {
  if (system.sandboxed()) return;
  const unseen = () =>
    lost(db).filter(({ entry, agent: { wanted, observed, process } }) => {
      const isNews = !observed.end || observed.end.source === "hook" || isFromEarlierBoot(process);
      return wanted !== "later" && isNews && isGone(entry.server, process);
    });
  if (unseen().length + environmentDrops(db).length === 0) return;
  await db.write(() => {
    const gone = unseen();
    for (const { agent } of gone) updateAgent(db, agent, [], "later");
    for (const drop of environmentDrops(db)) drop();
    for (const record of loadRecords(db)) {
      const processes = record.agent?.processes ?? [];
      const isTheirs = gone.some(({ agent }) => processes.includes(agent.process ?? ""));
      if (isTheirs || isFromEarlierBoot(processes[0])) forgetPane(db, record);
    }
  }, unsynced);
  eraseDeleted(db);
}
