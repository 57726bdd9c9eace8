/** Step 2: one record of each agent, made from the sessions of step 1 and the notes that hooks kept beside them. */
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { orUndefined } from "../../errors.ts";
import { liveness, pidOf } from "../../process/identity.ts";
import { readEnviron } from "../../process/read.ts";
import type { Database } from "../database.ts";

const tables = `
  -- See agents/record.ts. observed is JSON, and state follows from it. run is the session's, if it has one.
  CREATE TABLE agents (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    host TEXT NOT NULL,
    wanted TEXT NOT NULL,
    process TEXT,
    dir TEXT,
    socket TEXT,
    pane TEXT,
    remote INTEGER NOT NULL,
    run INTEGER,
    observed TEXT NOT NULL,
    state TEXT NOT NULL,
    since INTEGER NOT NULL
  ) WITHOUT ROWID;

  -- The tmux servers that the supervisor has the watchdog check, and the environment to check in.
  CREATE TABLE supervised (
    socket TEXT PRIMARY KEY,
    sessions TEXT NOT NULL,
    intervalMs REAL NOT NULL,
    beatAt INTEGER NOT NULL,
    failure TEXT,
    env TEXT
  );

  -- The watchdogs of format 1, until the supervisor has taken over from them.
  CREATE TABLE former_watchdogs AS SELECT * FROM watchdogs WHERE socket NOT NULL;

  DROP TRIGGER noted_launch_ended;
  ALTER TABLE sessions ADD COLUMN endedAt INTEGER;
  UPDATE sessions SET endedAt = eventAt WHERE state = 'ended';
`;

/** Watchers of format 1 run on through an upgrade, and read their session's state from its row. Nothing else does. */
const triggers = `
  CREATE TRIGGER agent_observed AFTER UPDATE OF observed ON agents BEGIN
    UPDATE sessions SET
      state = iif(new.observed ->> '$.turn.open' OR new.state IN ('limited', 'failed'), 'working', 'idle'),
      eventAt = coalesce(new.observed ->> '$.hookAt', 0),
      turnAt = new.observed ->> '$.turn.at'
    WHERE run = new.run AND endedAt IS NULL;
  END;
  CREATE TRIGGER session_ended AFTER UPDATE OF endedAt ON sessions WHEN new.endedAt NOT NULL BEGIN
    UPDATE sessions SET state = 'ended' WHERE run = new.run;
    DELETE FROM noted_launches WHERE run = new.run;
  END;
  UPDATE agents SET observed = observed;
`;

interface Row {
  run: number;
  host: string;
  id: string;
  owner: string | null;
  state: string;
  tools: number;
  prolonged: number;
  eventAt: number;
  turnAt: number | null;
  task: string | null;
}

function observedOf({ owner, state, tools, prolonged, eventAt, turnAt }: Row) {
  const open = ["working", "tool", "waiting"].includes(state);
  const known = {
    hookAt: eventAt,
    turn: { open: false, at: turnAt ?? undefined, prolonged },
    calls: [],
    approvals: [],
  };
  if (state === "ended") return { state, observed: { ...known, end: { state, reason: null, source: "hook" } } };
  if (liveness(owner) === "dead") {
    return {
      state: "dead",
      observed: { ...known, end: { state: "dead", reason: "its process has gone", source: "process" } },
    };
  }
  const limit = {
    trouble: { state, reason: "a rate limit", source: "hook" },
    limit: { retryAt: eventAt + 300_000, tries: 0 },
  };
  const inTurn = {
    turn: { ...known.turn, open },
    calls: Array(tools).fill({}),
    approvals: state === "waiting" ? [eventAt] : [],
  };
  return {
    state: state === "tool" ? "working" : state,
    observed: { ...known, ...(state === "limited" ? limit : inTurn) },
  };
}

export function addAgents(db: Database): void {
  const folder = `${dirname(db.path)}/sessions`;
  db.exec(tables);
  for (const row of db.all<Row>("SELECT * FROM sessions WHERE run IN (SELECT max(run) FROM sessions GROUP BY name)")) {
    const note = orUndefined(() => JSON.parse(readFileSync(`${folder}/${row.host}-${row.id}.note`, "utf8")));
    const latest: Row = { ...row, ...(row.state !== "ended" && note?.run === row.run && note.progress) };
    const { state, observed } = observedOf(latest);
    db.run("UPDATE sessions SET task = ? WHERE run = ?", latest.task, row.run);
    db.run(
      `INSERT INTO agents SELECT name, host, iif(headless, 'nothing', 'running'), owner, cwd, tmuxSocket, pane, ?, run,
       ?, ?, ? FROM sessions WHERE run = ?`,
      ...[
        Number(Boolean(readEnviron(pidOf(row.owner))?.get("BELAY_URL"))),
        JSON.stringify(observed),
        state,
        latest.eventAt,
        row.run,
      ],
    );
  }
  db.exec(triggers);
  // A watcher or server of format 1 would take them for newer than the store.
  for (const file of orUndefined(() => readdirSync(folder)) ?? []) {
    if (/\.(note|activity)$/.test(file)) rmSync(`${folder}/${file}`, { force: true });
  }
}
