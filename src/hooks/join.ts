/** Tells the hub that a session has come or gone. */

import { rmSync } from "node:fs";
import { inheritedIds, ownerKey, sessionKey } from "../sessions/keys.ts";
import { reportSession } from "../sessions/move.ts";
import { noteFile, watchLockFile } from "../sessions/note.ts";
import { settleReceipts } from "../sessions/receipts.ts";
import { sessionsById, sessionsByName, updateSession } from "../sessions/records.ts";
import { isLive, type Session } from "../sessions/session.ts";
import type { Stores } from "../sessions/stores.ts";
import { type Database, unsynced } from "../store/database.ts";
import { wallMs } from "../time.ts";
import { prepareNote } from "./leave-note.ts";

/** How long a finished conversation keeps its name for a resume. Hosts delete their transcripts sooner. */
const keptMs = 90 * 86_400_000;

function keysOf(db: Database, { run, host, id, owner, shared }: Session): string[] {
  const first = sessionsById(db, host, id).every((other) => other.run === run || !isLive(other));
  const byId = first ? [sessionKey({ [host]: id }), sessionKey({ ...inheritedIds(), [host]: id })] : [];
  return [...byId, ...(owner ? [ownerKey(owner, id)] : []), ...(owner && !shared ? [ownerKey(owner)] : [])];
}

function forgetOld(db: Database): void {
  const old = db.all<Session>("SELECT * FROM sessions WHERE eventAt < ?", wallMs() - keptMs);
  for (const session of old.filter((found) => !isLive(found))) {
    db.run("DELETE FROM sessions WHERE run = ?", session.run);
    rmSync(watchLockFile(session), { force: true });
    if (sessionsById(db, session.host, session.id).length === 0) rmSync(noteFile(session), { force: true });
  }
}

export async function joinHub(stores: Stores, session: Session): Promise<void> {
  const { db, hub } = stores;
  const { name } = session;
  await hub.join({ name }, [session.room]);
  const earlier = sessionsByName(db, name).find(({ run, joined }) => run !== session.run && joined);
  if (earlier) {
    // A session that was killed ran no hook to give back what never reached it.
    await settleReceipts(stores, earlier, true);
    await unbind(stores, earlier);
  }
  await hub.bind(keysOf(db, session), name);
  await reportSession(hub, session);
  prepareNote(session);
  await db.write(() => {
    updateSession(db, session, { joined: true });
    forgetOld(db);
  }, unsynced);
}

/** Unties the keys that still lead to this session's name. */
export async function unbind({ db, hub }: Stores, session: Session): Promise<void> {
  const keys = keysOf(db, session);
  const names = await Promise.all(keys.map((key) => hub.identify([key])));
  await hub.bind(
    keys.filter((_, index) => names[index]?.toLowerCase() === session.name.toLowerCase()),
    undefined,
  );
}
