/** Tells the hub that a session has come or gone. */
import { rmSync } from "node:fs";
import { inheritedIds, ownerKey, sessionKey } from "../agents/my-agent.ts";
import { publish } from "../agents/observe.ts";
import type { Hooked } from "../agents/record.ts";
import {
  findSessions,
  isLive,
  type Session,
  sessionsById,
  sessionsByName,
  updateSession,
  watchLockFile,
} from "../agents/sessions.ts";
import { checkReceipts } from "../delivery/receipts.ts";
import type { Hub } from "../hub/hub.ts";
import { sameName } from "../hub/names.ts";
import { type Database, unsynced } from "../store/database.ts";
import { wallMs } from "../time.ts";

/** How long a finished conversation keeps its name for a resume. Hosts delete their transcripts sooner. */
const keptMs = 90 * 86_400_000;

function keysOf(db: Database, { run, host, id, owner, shared }: Session): string[] {
  const first = sessionsById(db, host, id).every((other) => other.run === run || !isLive(other));
  const byId = first ? [sessionKey({ [host]: id }), sessionKey({ ...inheritedIds(), [host]: id })] : [];
  return [...byId, ...(owner ? [ownerKey(owner, id)] : []), ...(owner && !shared ? [ownerKey(owner)] : [])];
}

function forgetOld(db: Database): void {
  const old = findSessions(db, "coalesce(endedAt, startedAt) < ?", wallMs() - keptMs);
  for (const session of old.filter((found) => !isLive(found))) {
    if (db.get("SELECT 1 FROM agents WHERE run = ? AND since > ?", session.run, wallMs() - keptMs)) continue;
    for (const table of ["agents", "sessions"]) db.run(`DELETE FROM ${table} WHERE run = ?`, session.run);
    rmSync(watchLockFile(session), { force: true });
  }
}

export async function joinHub(db: Database, hub: Hub, agent: Hooked): Promise<void> {
  const { name, session } = agent;
  await hub.join({ name }, [session.room]);
  const earlier = sessionsByName(db, name).find(({ run, joined }) => run !== session.run && joined);
  if (earlier) {
    // A session that was killed, or left for another, ran no hook to give back what never reached it.
    await checkReceipts({ db, hub }, earlier, "over");
    await unbind(db, hub, earlier);
  }
  await hub.bind(keysOf(db, session), name);
  await publish({ db, hub }, [agent]);
  await db.write(() => {
    updateSession(db, session, { joined: true });
    forgetOld(db);
  }, unsynced);
}

/** Unties the keys that still lead to this session's name. */
export async function unbind(db: Database, hub: Hub, session: Session): Promise<void> {
  const keys = keysOf(db, session);
  const names = await Promise.all(keys.map((key) => hub.identify([key])));
  const own = keys.filter((_, index) => sameName(names[index], session.name));
  await hub.bind(own, undefined);
}
