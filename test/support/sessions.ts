import { Database } from "bun:sqlite";
import { readFileSync } from "node:fs";
import type { Json } from "./running.ts";
import type { Team } from "./team.ts";

function query(file: string, sql: string): Json[] {
  using db = new Database(file);
  db.exec("PRAGMA busy_timeout = 15000");
  return db.query(sql).all();
}

/** The stored sessions, oldest first, each with what hooks have written in its note since. */
export function sessionRows(team: Team): Json[] {
  return query(`${team.state}/private.db`, "SELECT * FROM sessions ORDER BY run").map((row) => {
    const note = JSON.parse(readFileSync(`${team.state}/sessions/${row.host}-${row.id}.note`, "utf8") || "null");
    return { ...row, ...(note?.run === row.run && note.progress) };
  });
}
