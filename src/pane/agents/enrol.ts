/** Keeps the roster true to what agents do by themselves: start by hand, change conversation, and quit. */
import type { Session } from "../../agents/sessions.ts";
import { type Database, unsynced } from "../../store/database.ts";
import { type Entry, readEntry, remember } from "../../team/roster.ts";
import { loadRecords } from "../record.ts";
import { serverPid } from "../tmux/listing.ts";
import { ownServer } from "../tmux/variable.ts";
import type { Launch } from "./launch.ts";

type Newcomer = Pick<Entry, "name" | "project" | "host" | "server" | "conversation">;

/** What Belay was asked to start says more than its process does, so that is kept. Call it in a transaction. */
export function enrol(db: Database, newcomer: Newcomer, pane: string | null, launch: Launch | undefined): void {
  const { name, server } = newcomer;
  const isOpened = loadRecords(db).some(
    (it) => it.opened && it.pane === pane && serverPid(it.server) === server && it.agent?.name === name,
  );
  const asked = isOpened ? readEntry(db, newcomer)?.launch : undefined;
  remember(db, { ...newcomer, launch: asked ?? launch ?? null, down: false });
}

/** Call it from a session's first hook. */
export async function enrolSession(db: Database, session: Session): Promise<void> {
  const { name, project, host, id, pane, shared, headless } = session;
  if (headless) return;
  const launch = pane && !shared ? await (await import("./noted.ts")).saveLaunch(db, session) : undefined;
  const newcomer = { name, project, host, conversation: id, server: (pane && ownServer()?.pid) || null };
  await db.write(() => enrol(db, newcomer, pane, launch), unsynced);
}

/** Call it from a session's last hook. */
export async function recordQuit(db: Database, session: Session): Promise<void> {
  const { name, project, run, pane, tmuxSocket } = session;
  if (!pane || !tmuxSocket) return;
  const { listPanes } = await import("../tmux/observe.ts");
  const server = await listPanes(tmuxSocket).catch(() => undefined);
  if (!server?.panes.some(({ id }) => id === pane)) return;
  const sql = "UPDATE roster SET quitRun = ? WHERE name = ? AND project = ?";
  await db.write(() => db.run(sql, run, name, project), unsynced);
}
