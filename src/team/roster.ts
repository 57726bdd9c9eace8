/** What it takes to bring each agent back. It outlasts a reboot, so it holds no environment. */
import { type Agent, readAgent } from "../agents/record.ts";
import type { Session } from "../agents/sessions.ts";
import type { HostName } from "../hosts/profile.ts";
import { liveness } from "../process/identity.ts";
import type { SqlValue } from "../runtime/contract.ts";
import { projectOf } from "../setup/settings.ts";
import type { Database } from "../store/database.ts";

/** Two projects may each have a `lead`, and take turns. */
export interface Entry {
  name: string;
  /** The project that it works in, and the one whose `up` started it. */
  project: string;
  team: string;
  host: HostName;
  /** Null unless it ran in tmux, where that could be read. `session` is a tmux session that was asked for. */
  launch: { program: string[]; args: string[]; cwd: string; session?: string } | null;
  /** The pid of its tmux server. */
  server: number | null;
  conversation: string | null;
  role: string | null;
  /** Those that a team file put it in. */
  rooms: string[];
  /** `belay down` took it down. */
  down: boolean;
  /** The last run that ended while its pane was still open. Hosts report a closed terminal just as they do a quit. */
  quitRun: number | null;
}

type Key = Pick<Entry, "name" | "project">;
type Row = Omit<Entry, "launch" | "rooms" | "down"> & { launch: string | null; rooms: string; down: number };

export function findEntries(db: Database, where = "1", ...values: SqlValue[]): Entry[] {
  return db.all<Row>(`SELECT * FROM roster WHERE ${where} ORDER BY name`, ...values).map((row) => ({
    ...row,
    launch: JSON.parse(row.launch ?? "null"),
    rooms: JSON.parse(row.rooms),
    down: Boolean(row.down),
  }));
}

export const readEntry = (db: Database, { name, project }: Key): Entry | undefined =>
  findEntries(db, "name = ? AND project = ?", name, project)[0];

export const entriesOf = (db: Database, project: string) => findEntries(db, "?1 IN (project, team)", project);

/** Stores these fields, and leaves the others as they are. Call it in a transaction. */
export function remember(db: Database, fields: Key & Pick<Entry, "host"> & Partial<Entry>): void {
  const blank = { team: fields.project, launch: null, server: null, conversation: null, role: null, quitRun: null };
  const entry: Entry = { ...blank, rooms: [], down: false, ...readEntry(db, fields), ...fields };
  const { name, project, team, host, launch, server, conversation, role, rooms, down, quitRun } = entry;
  db.run(
    "REPLACE INTO roster VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    ...[name, project, team, host, launch && JSON.stringify({ ...launch, env: undefined }), server],
    ...[conversation, role, JSON.stringify(rooms), Number(down), quitRun],
  );
}

/** Call it in a transaction. */
export function forgetEntry(db: Database, { name, project }: Key): void {
  db.run("DELETE FROM roster WHERE name = ? AND project = ?", name, project);
}

export const roleOf = (db: Database, session: Session) => readEntry(db, session)?.role ?? undefined;

export const projectOfAgent = ({ session, dir }: Agent) => session?.project ?? (dir ? projectOf(dir).root : undefined);

/** Its record, unless the name has since been used in another project. */
export function recordOf(db: Database, entry: Key): Agent | undefined {
  const agent = readAgent(db, entry.name);
  return agent && projectOfAgent(agent) === entry.project ? agent : undefined;
}

/** One that cannot be seen counts as running. */
export const isRunning = ({ observed, process }: Agent) => !observed.end && liveness(process) !== "dead";

/** `left`: it quit or was stopped by itself, and `up` leaves it so. `lost`: nobody meant it to end. */
export type Presence = "running" | "down" | "left" | "lost";

export function presenceOf({ down, quitRun, server }: Entry, agent: Agent | undefined): Presence {
  if (agent && isRunning(agent)) return "running";
  if (down) return "down";
  const hadItsPane = server === null || agent?.source === "watchdog" || agent?.session?.run === quitRun;
  return (agent?.state === "ended" && hadItsPane) || agent?.wanted === "stopped" ? "left" : "lost";
}
