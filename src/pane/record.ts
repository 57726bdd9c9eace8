/** What the watchdog remembers between checks. Times are epoch milliseconds. */

import type { Observed } from "../agents/reduce.ts";
import { dropContexts } from "../needs/alerts/context.ts";
import { causesOf } from "../needs/causes.ts";
import { closeNeeds, syncNeeds } from "../needs/store.ts";
import type { Database } from "../store/database.ts";
import { wallMs } from "../time.ts";
import type { Output } from "./agents/output.ts";
import type { Status } from "./decide.ts";
import type { Progress } from "./progress.ts";
import type { Pane, Server } from "./tmux/listing.ts";
import { serverPid } from "./tmux/listing.ts";

export interface PaneKey {
  server: string;
  pane: string;
}

/** The agent that runs in a pane, or did until it died. */
export interface PaneAgent {
  /** Its kind's label: a host, or a program. */
  kind: string;
  name?: string;
  /** Stored identities: the outermost process first, then those that it only hands over to. */
  processes: string[];
  seenAt: number;
  conversation?: string;
  task?: string;
  /** Why it cannot be started again. */
  refusal?: string;
  /** Its permission checks are off, and where that would have been allowed. */
  unchecked?: { folder: string };
  output?: Output;
  /** A person's shell is in its pane, so the pane's end is that shell's. */
  shell?: boolean;
  /** The pids under it when it was last idle, which are therefore no tool call. */
  background?: number[];
  /** Why it is meant to be running though it is not. However it then ended, that was no clean quit. */
  down?: string;
  /** It quit, or was stopped, or a person has put the pane to another use. */
  over?: string;
  /** What it has yet to be told. */
  notice?: string;
  /** The oldest unread mail when it was last woken. */
  wokenFor?: string;
  /** What was observed of it, while it has no record under a name. */
  observed?: Observed;
}

export interface PaneRecord extends PaneKey {
  socket: string;
  target: string;
  session: string;
  command: string;
  status: Status;
  reason: string;
  action: string | null;
  checkedAt: number;
  progress?: Progress;
  agent?: PaneAgent;
  /** The times of the last few restarts. */
  restarts: number[];
  /** What the people were last told. */
  told?: string;
  /** `pane start` opened it. */
  opened?: boolean;
}

export function newRecord(server: Server, pane: Pick<Pane, "id" | "target" | "session" | "command">): PaneRecord {
  const { id, target, session, command } = pane;
  return {
    server: server.id,
    pane: id,
    socket: server.socket ?? "",
    target,
    session,
    command,
    status: "OK",
    reason: "first seen",
    action: null,
    checkedAt: 0,
    restarts: [],
  };
}

/** Those of one tmux socket, whichever server was behind it, or all. The released format has `agent` as `tenant`. */
export function loadRecords(db: Database, socket?: string): PaneRecord[] {
  return db
    .all<{ record: string }>("SELECT record FROM panes WHERE ?1 IS NULL OR socket = ?1 ORDER BY rowid", socket ?? null)
    .map(({ record }) => JSON.parse(record))
    .map(({ tenant, ...rest }) => ({ ...rest, agent: tenant }));
}

const paneSource = ({ server, pane }: PaneKey) => `pane ${server} ${pane}`;

/** An agent with no record has its needs by its pane's. */
function keepNeedsOf(db: Database, record: PaneRecord): void {
  const { agent, socket, pane } = record;
  const subject = { name: agent?.name ?? null, host: agent?.kind ?? null, dir: null, socket, pane };
  syncNeeds(db, paneSource(record), subject, agent?.observed ? causesOf("running", agent.observed, wallMs()) : []);
}

export async function saveRecords(db: Database, records: PaneRecord[]): Promise<void> {
  const sql = "INSERT INTO panes VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record";
  const save = (record: PaneRecord) => {
    const { agent, ...rest } = record;
    db.run(sql, rest.server, rest.pane, rest.socket, JSON.stringify({ ...rest, tenant: agent }));
    keepNeedsOf(db, record);
  };
  // A power cut ends every pane too.
  await db.write(() => records.forEach(save), { synced: false });
}

/** `vanished` is for a pane whose going is itself the need. Call it in a transaction. */
export function forgetPane(db: Database, { server, pane }: PaneKey, { vanished = false } = {}): void {
  if (!vanished) closeNeeds(db, paneSource({ server, pane }));
  const sql = "SELECT socket FROM panes WHERE server = ? AND pane = ?";
  const socket = db.get<{ socket: string }>(sql, server, pane)?.socket;
  for (const table of ["panes", "pane_launches"])
    db.run(`DELETE FROM ${table} WHERE server = ? AND pane = ?`, server, pane);
  db.run("DELETE FROM noted_launches WHERE server = ? AND pane = ?", serverPid(server), pane);
  dropContexts(db, socket);
}

export function forget(db: Database, key: PaneKey, options?: { vanished: boolean }): Promise<void> {
  return db.write(() => forgetPane(db, key, options));
}
