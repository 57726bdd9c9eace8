/** The one record of each name's agent, in the private store. */
import { causesOf, endingBy } from "../needs/causes.ts";
import { agentSource, closeNeeds, syncNeeds } from "../needs/store.ts";
import type { Database } from "../store/database.ts";
import { wallMs } from "../time.ts";
import { type Observation, type Observed, reduce, type Standing, standingOf, type Wanted } from "./reduce.ts";
import { findSessions, type Session, updateSession } from "./sessions.ts";

/** What stays the same until another process, or another conversation, takes the name. */
export interface Run {
  name: string;
  /** A host, or the program of any other agent. */
  host: string;
  wanted: Wanted;
  /** A stored identity. */
  process: string | null;
  dir: string | null;
  /** Its tmux server and pane. */
  socket: string | null;
  pane: string | null;
  /** Its hub is reached over HTTP. */
  remote: boolean;
  /** Missing until a hook has run. */
  session?: Session;
}

export interface Agent extends Run, Standing {
  observed: Observed;
  since: number;
}

export type Hooked = Agent & { session: Session };

type Row = Omit<Agent, "observed" | "session" | "reason" | "source"> & { observed: string; run: number | null };

function fromRow({ run, ...row }: Row, session: Session | undefined): Agent {
  const observed: Observed = JSON.parse(row.observed);
  const standing = standingOf(row.wanted, observed, wallMs());
  // Only the end of a limit changes the state with no observation.
  const since = standing.state === row.state ? row.since : (observed.limit?.retryAt ?? row.since);
  return { ...row, ...standing, observed, session, since, remote: Boolean(row.remote) };
}

export function readAgent(db: Database, name: string): Agent | undefined {
  const row = db.get<Row>("SELECT * FROM agents WHERE name = ?", name);
  return row && fromRow(row, findSessions(db, "run = ?", row.run)[0]);
}

export function allAgents(db: Database): Agent[] {
  const sessions = new Map(findSessions(db, "run IN (SELECT run FROM agents)").map((it) => [it.run, it]));
  return db.all<Row>("SELECT * FROM agents ORDER BY name").map((row) => fromRow(row, sessions.get(row.run ?? 0)));
}

/** Undefined once the name has gone on to another run. */
export function agentOf(db: Database, session: Session): Hooked | undefined {
  const row = db.get<Row>("SELECT * FROM agents WHERE name = ? AND run = ?", session.name, session.run);
  return row && (fromRow(row, session) as Hooked);
}

/** Makes this the name's record, in place of any other. Call it in a transaction. */
export function replaceAgent(db: Database, run: Run, observed: Observed): Agent {
  const { name, host, wanted, process, dir, socket, pane, remote, session } = run;
  const since = wallMs();
  const standing = standingOf(wanted, observed, since);
  const place = [process, dir, socket, pane, Number(remote), session?.run ?? null];
  const sql = "REPLACE INTO agents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
  db.run(sql, name, host, wanted, ...place, JSON.stringify(observed), standing.state, since);
  closeNeeds(db, agentSource(name));
  syncNeeds(db, agentSource(name), run, causesOf(wanted, observed, since));
  return { ...run, ...standing, observed, since };
}

/**
 * Applies observations, or a change of what is wanted, to the record as it is stored now, and changes `agent` to match.
 * Gives what it was before, or nothing if the name has gone on to another run. Call it in a transaction.
 */
export function updateAgent(db: Database, agent: Agent, seen: Observation[], want?: Wanted): Agent | undefined {
  const { name, process, session } = agent;
  const where = "name = ? AND process IS ? AND run IS ?";
  const key = [name, process, session?.run ?? null];
  const row = db.get<Row>(`SELECT * FROM agents WHERE ${where}`, ...key);
  if (!row) return undefined;
  const before = fromRow(row, session);
  const [wanted, observed, now] = [want ?? before.wanted, seen.reduce(reduce, before.observed), wallMs()];
  const standing = standingOf(wanted, observed, now);
  const since = standing.state === before.state ? before.since : now;
  const sql = `UPDATE agents SET wanted = ?, observed = ?, state = ?, since = ? WHERE ${where}`;
  db.run(sql, wanted, JSON.stringify(observed), standing.state, since, ...key);
  if (session?.endedAt === null && observed.end?.source === "hook") updateSession(db, session, { endedAt: now });
  const causes = causesOf(wanted, observed, now);
  // Most hooks find no need and leave none, and are spared the query.
  const wasWell = (row.state === "idle" || row.state === "working") && !before.observed.unaided;
  if (causes.length > 0 || !wasWell) syncNeeds(db, agentSource(name), before, causes, endingBy(seen[0]));
  Object.assign(agent, standing, { wanted, observed, since });
  return before;
}
