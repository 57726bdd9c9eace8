import { Database } from "bun:sqlite";
import { fromBasic } from "../../src/hub/states.ts";
import { isRunning, type Json } from "./running.ts";
import type { Team } from "./team.ts";
import { waitFor } from "./wait.ts";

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

/** The supervisor's pid. A child that it has just forked looks like it for a moment. */
export function supervisorOf(team: Team): Promise<number> {
  return waitFor("exactly one supervisor", () => {
    const found = team.pids("supervise");
    return found.length === 1 && found[0];
  });
}

export async function killSupervisor(team: Team): Promise<void> {
  const pid = await supervisorOf(team);
  process.kill(pid, "SIGKILL");
  await waitFor("the supervisor to die", () => !isRunning(pid));
}

/** A name's state as the mail store has it. Unlike a command, this look finds out nothing for itself. */
export function published(team: Team, name: string): string | undefined {
  const row = query(`${team.state}/mail/mail.db`, "SELECT name, state, reason FROM names").find(
    (it) => it.name === name,
  );
  return row?.state ? fromBasic(row).state : undefined;
}
