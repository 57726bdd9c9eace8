import { Database } from "bun:sqlite";
import type { Json } from "./running.ts";
import type { Team } from "./team.ts";

function query(file: string, sql: string): Json[] {
  using db = new Database(file);
  db.exec("PRAGMA busy_timeout = 15000");
  return db.query(sql).all();
}

/** The stored sessions, oldest first. `state` is that of the agent's record, while the session is its current one. */
export function sessionRows(team: Team): Json[] {
  const sql = "SELECT s.*, a.state FROM sessions s LEFT JOIN agents a USING (run) ORDER BY run";
  return query(`${team.state}/private.db`, sql);
}
