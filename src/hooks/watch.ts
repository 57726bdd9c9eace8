/** The live watcher: `belay hook HOST watch SESSION`, which hooks start. */
import { rmSync } from "node:fs";
import { prepareToIdle } from "#runtime/idle";
import { UsageError } from "../errors.ts";
import { hosts } from "../hosts/hosts.ts";
import type { Waker } from "../hosts/wake-profile.ts";
import type { Hub } from "../hub/hub.ts";
import { isListeningHere } from "../hub/listening.ts";
import { openHub } from "../hub/open.ts";
import { liveness, parseIdentity } from "../process/identity.ts";
import { tryLock } from "../runtime/lock.ts";
import { watchLockFile } from "../sessions/note.ts";
import { settleReceipts } from "../sessions/receipts.ts";
import { saveSession, sessionByRun, sessionsById, sessionsByName } from "../sessions/records.ts";
import { isLive, type Session } from "../sessions/session.ts";
import type { Stores } from "../sessions/stores.ts";
import { setupFor } from "../setup/settings.ts";
import { openPrivateStore } from "../store/private.ts";
import { quoted } from "../text/escape.ts";
import { elapsedMs, pause, wallMs } from "../time.ts";
import { tending } from "../watch/sinks/tending.ts";
import { wakeSink } from "../watch/sinks/wake.ts";
import { watch } from "../watch/watch.ts";
import { parseHost } from "./call.ts";
import { wantsWatcher } from "./live.ts";

/** The watcher of the name's last session leaves within a second of that session's end. */
const handOverMs = 3000;
const handOverLookMs = 200;

async function nameToBeFree(hub: Hub, name: string): Promise<void> {
  const isTaken = async () => isListeningHere(await hub.who(), name);
  const deadline = elapsedMs() + handOverMs;
  while (elapsedMs() < deadline && (await isTaken())) await pause(handOverLookMs);
}

async function stream({ db, hub }: Stores, waker: Waker, first: Session): Promise<void> {
  const { run, host, id, name, cwd, project } = first;
  // The settings are read afresh, so that a change to them reaches a session that sits idle.
  const current = (): Session => {
    const { mode = "turn", unattended = false } = setupFor(host, cwd) ?? {};
    return { ...(sessionByRun(db, run) ?? { ...first, state: "ended" }), mode, unattended };
  };
  const until = () => {
    const session = current();
    if (session.state === "ended") return "its session ended";
    return wantsWatcher(session) ? undefined : "its session may no longer be woken";
  };
  const owner = parseIdentity(first.owner);
  const sink = tending(wakeSink(hub, waker, current), { db, hub }, run);
  await nameToBeFree(hub, name);
  try {
    await watch(hub, { name }, { sink, ack: true, waking: true, host, session: id, project, owner, until });
  } catch (error) {
    if (isLive(current())) throw error;
  }
}

/** After a kill no hook runs, so the watcher gives back what the session never saw, unless a successor has. */
async function afterDeath(stores: Stores, { run, name }: Session): Promise<void> {
  const [last] = sessionsByName(stores.db, name);
  if (last?.run !== run || isLive(last)) return;
  await settleReceipts(stores, last, true);
  if (last.state !== "ended") await stores.hub.report({ name }, { host: last.host, state: "dead" });
}

export async function watchSession(typed: string, id = ""): Promise<void> {
  prepareToIdle();
  const host = parseHost(typed);
  const db = await openPrivateStore();
  const session = sessionsById(db, host, id).find((found) => isLive(found) && liveness(found.owner) === "alive");
  const waker = await hosts[host].hooks.wake?.load();
  if (!waker) throw new UsageError(`${host} cannot be woken from outside`);
  if (!session) {
    if (sessionsById(db, host, id).length > 0) return;
    throw new UsageError(`${host} has no session ${quoted(id)}`, { hint: "to stream mail yourself, use: belay watch" });
  }
  const lock = tryLock(watchLockFile(session));
  if (!lock) return;
  try {
    const stores = { db, hub: await openHub() };
    try {
      await stream(stores, waker, session);
      await afterDeath(stores, session);
    } finally {
      await stores.hub.close();
    }
  } catch (error) {
    await saveSession(db, session, { watchFailedAt: wallMs() });
    throw error;
  } finally {
    rmSync(watchLockFile(session), { force: true });
    lock.release();
    db.close();
  }
}
