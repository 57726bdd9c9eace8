/** The live watcher: `belay hook HOST watch SESSION`, which hooks start. */

import { mkdirSync, rmSync } from "node:fs";
import { prepareToIdle } from "#runtime/idle";
import { agentOf, type Hooked, readAgent } from "../agents/record.ts";
import { reduce } from "../agents/reduce.ts";
import { isLive, saveSession, sessionsById, watchLockFile } from "../agents/sessions.ts";
import { wakeChannel } from "../delivery/channels/wake.ts";
import { wantsWatcher } from "../delivery/plan.ts";
import { checkReceipts, observeDeath } from "../delivery/receipts.ts";
import { UsageError } from "../errors.ts";
import { hosts } from "../hosts/hosts.ts";
import type { Waker } from "../hosts/wake-profile.ts";
import type { Hub } from "../hub/hub.ts";
import { isListeningHere } from "../hub/listening.ts";
import { openHub } from "../hub/open.ts";
import { stateDir } from "../paths.ts";
import { liveness, parseIdentity } from "../process/identity.ts";
import { tryLock } from "../runtime/lock.ts";
import { setupFor } from "../setup/settings.ts";
import type { Database } from "../store/database.ts";
import { openPrivateStore } from "../store/private.ts";
import { quoted } from "../text/escape.ts";
import { elapsedMs, pause, wallMs } from "../time.ts";
import { watch } from "../watch/watch.ts";
import { parseHost } from "./decode.ts";

/** The watcher of the name's last session leaves within a second of that session's end. */
const handOverMs = 3000;
const handOverLookMs = 200;

async function nameToBeFree(hub: Hub, name: string): Promise<void> {
  const isTaken = async () => isListeningHere(await hub.who(), name);
  const deadline = elapsedMs() + handOverMs;
  while (elapsedMs() < deadline && (await isTaken())) await pause(handOverLookMs);
}

async function stream(stores: { db: Database; hub: Hub }, waker: Waker, first: Hooked): Promise<void> {
  const { db, hub } = stores;
  const { run, host, id, name, cwd, project, owner } = first.session;
  const ended = { ...first, observed: reduce(first.observed, { kind: "exit" }) };
  const current = (): Hooked => {
    const agent = readAgent(db, name);
    if (agent?.session?.run !== run) return ended;
    // The settings are read afresh, so that a change to them reaches a session that sits idle.
    const { mode = "turn", unattended = false } = setupFor(host, cwd) ?? {};
    return { ...agent, session: { ...agent.session, mode, unattended } };
  };
  const until = () => {
    const { observed, session } = current();
    if (observed.end) return "its session ended";
    return wantsWatcher(session) ? undefined : "its session may no longer be woken";
  };
  const channel = wakeChannel(stores, waker, current);
  await nameToBeFree(hub, name);
  try {
    const binding = { host, session: id, project, owner: parseIdentity(owner) };
    await watch(hub, { name }, { channel, ack: true, waking: true, until, ...binding });
  } catch (error) {
    if (!current().observed.end && liveness(owner) !== "dead") throw error;
  }
  // Its last hand-over may have come after the end.
  if (liveness(owner) === "dead") await observeDeath(stores, current());
  else if (readAgent(db, name)?.session?.endedAt) await checkReceipts(stores, first.session, "over");
}

export async function watchSession(typed: string, id = ""): Promise<void> {
  prepareToIdle();
  const host = parseHost(typed);
  const db = await openPrivateStore();
  const session = sessionsById(db, host, id).find((found) => isLive(found) && liveness(found.owner) === "alive");
  const waker = await hosts[host].hooks.wake?.load();
  if (!waker) throw new UsageError(`${host} cannot be woken from outside`);
  const agent = session && agentOf(db, session);
  if (!session || !agent) {
    if (sessionsById(db, host, id).length > 0) return;
    throw new UsageError(`${host} has no session ${quoted(id)}`, { hint: "to stream mail yourself, use: belay watch" });
  }
  mkdirSync(`${stateDir()}/sessions`, { recursive: true, mode: 0o700 });
  const lock = tryLock(watchLockFile(session));
  if (!lock) return;
  try {
    const stores = { db, hub: await openHub() };
    try {
      await stream(stores, waker, agent);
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
