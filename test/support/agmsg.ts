/** A made-up install of agmsg, in each layout that its store has had. */
import { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Team } from "./team.ts";

const rowsOnly = `PRAGMA journal_mode = WAL; CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, team TEXT,
  from_agent TEXT, to_agent TEXT, body TEXT, created_at TEXT, read_at TEXT)`;
const withEvents = `${rowsOnly}; CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, type TEXT, id TEXT, team TEXT,
  from_agent TEXT, to_agent TEXT, body TEXT, msg_id TEXT, agent TEXT, at TEXT)`;
const mirrored = `${withEvents}; ALTER TABLE events ADD COLUMN legacy_id INTEGER;
  CREATE TABLE read_cursors (team TEXT, agent TEXT, local_position INTEGER, PRIMARY KEY (team, agent))`;
const layouts = { rowsOnly, withEvents, mirrored };

export const atMinute = (minute: number) => `2026-03-01T10:${String(minute).padStart(2, "0")}:00Z`;

export const agmsgDir = (team: Team) => `${team.home}/.agents/skills/agmsg`;

export function writeRoster(team: Team, name: string, members: string[]): string {
  const agents = members.map((member) => [member, { registrations: [{ type: "codex", project: team.project }] }]);
  const roster = { name, agents: Object.fromEntries(agents), created_at: atMinute(0) };
  return team.write(`${agmsgDir(team)}/teams/${name}/config.json`, JSON.stringify(roster));
}

export class AgmsgStore extends Database {
  constructor(path: string, layout: keyof typeof layouts) {
    mkdirSync(dirname(path), { recursive: true });
    super(path);
    this.run(layouts[layout]);
  }

  /** Gives the row's id. What is not given is a message from ana to bob in the team "shop". */
  add(table: "messages" | "events", fields: Record<string, string | number | null>): number {
    const row = { team: "shop", from_agent: "ana", to_agent: "bob", ...fields };
    const places = Object.keys(row).fill("?");
    return Number(
      this.run(`INSERT INTO ${table} (${Object.keys(row)}) VALUES (${places})`, Object.values(row)).lastInsertRowid,
    );
  }

  row(body: string, minute: number, fields = {}): number {
    return this.add("messages", { body, created_at: atMinute(minute), ...fields });
  }

  /** Its id is its body. */
  event(body: string, minute: number, fields = {}): number {
    return this.add("events", { type: "message_sent", id: body, body, at: atMinute(minute), ...fields });
  }

  read(id: string | number, agent = "bob"): void {
    const none = { from_agent: null, to_agent: null };
    this.add("events", {
      type: "message_read",
      id: `read ${id}`,
      msg_id: String(id),
      agent,
      at: atMinute(59),
      ...none,
    });
  }
}
