import { fireEvent } from "../drain/fire.ts";
import { hosts } from "../hosts/hosts.ts";
import type { Hub } from "../hub/hub.ts";
import type { Database } from "../store/database.ts";
import { wallMs } from "../time.ts";
import { activityOf, advance, type Move, turnIsOpen } from "./advance.ts";
import { progressOf, reclaimSession, updateSession } from "./records.ts";
import type { Session } from "./session.ts";

/** Records a step, changing `session` to match, and fires the turn events that it amounts to. */
export async function moveSession(
  db: Database,
  session: Session,
  move: Move,
  facts: Partial<Session> = {},
  failed = false,
) {
  const before = await db.write(
    () => {
      // Hooks of parallel tool calls run at once.
      reclaimSession(db, session);
      const { state } = session;
      updateSession(db, session, { ...progressOf(session), ...facts, ...advance(session, move, wallMs()) });
      return { state };
    },
    { synced: false },
  );
  const { host, id, owner } = session;
  const about = { host, session: id, owner: owner ?? undefined };
  if (turnIsOpen(before) !== turnIsOpen(session) && session.state !== "ended") {
    await fireEvent(
      turnIsOpen(session) ? { type: "turn.started", ...about } : { type: "session.idle", ...about, failed },
    );
  }
  if (session.state === "ended" && before.state !== "ended") {
    await fireEvent({ type: "server.instance.disposed", ...about }, { wait: hosts[host].hooks.awaitsEnd });
  }
}

export function reportSession(hub: Hub, { name, host, state }: Session): Promise<void> {
  return hub.report({ name }, { host, state: activityOf(state) });
}
