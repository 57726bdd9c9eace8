/** One hook, from its input to its output. The session's own record comes first, since the hub may be away. */

import { BelayError, TimeoutError, UnknownError } from "../errors.ts";
import type { Hub } from "../hub/hub.ts";
import { openHub } from "../hub/open.ts";
import { activityOf, type Move, turnIsOpen } from "../sessions/advance.ts";
import { moveSession, reportSession } from "../sessions/move.ts";
import { readNote } from "../sessions/note.ts";
import type { Session } from "../sessions/session.ts";
import type { Stores } from "../sessions/stores.ts";
import { type HostSettings, readProjects, setupFor } from "../setup/settings.ts";
import type { Database } from "../store/database.ts";
import { openPrivateStore } from "../store/private.ts";
import { limitLockWaits } from "../store/waiting.ts";
import { after } from "../time.ts";
import { type Call, parseHost, readCall } from "./call.ts";
import { findSession } from "./find.ts";
import { leaveNote } from "./leave-note.ts";
import { startWatcher } from "./live.ts";
import { isPersonal, taskOf } from "./prompt.ts";
import { currentStamp } from "./quick.ts";
import { type Outcome, respond } from "./respond.ts";
import { isWork } from "./work.ts";

/** The agent waits for every hook, so a hub that is away gets no second try. */
const hubPatienceMs = 0;

/** Bounds the wait for a hub that accepts a connection and then says nothing. It is under every host's own limit. */
const hookMsMax = 4000;

/** A host that waits for its last hook does so to let the last turn's telemetry out, which has a deadline of its own. */
const lastHookMsMax = 10_000;

/** With the start of the process, this keeps a hook that finds a store locked under 2 s. */
const lockWaitsMsMax = 1500;

function factsOf({ input }: Call, session: Session, { mode, unattended }: HostSettings): Partial<Session> {
  const { transcript, unchecked, forgot } = input;
  return {
    mode,
    unattended,
    ...(unchecked !== undefined && { unchecked }),
    ...(transcript && transcript !== session.transcript && { transcript, scanned: 0 }),
    ...taskOf(input),
    ...((forgot || mode !== session.mode) && { greeted: false }),
  };
}

/** A subagent's tool calls and questions are part of its parent's turn, which it neither opens nor ends. */
function subagentMove({ step }: Call, session: Session): Move {
  return turnIsOpen(session) && ["tool", "tool-end", "asking", "answered"].includes(step) ? step : "progress";
}

/** Joins first if need be, and again if the hub has lost the name, as when a damaged store is replaced. */
async function respondAsMember(stores: Stores, call: Call, session: Session, before: Session): Promise<Outcome> {
  try {
    if (session.joined) return await respond(stores, call, session, before);
  } catch (error) {
    if (!(error instanceof UnknownError)) throw error;
  }
  await (await import("./join.ts")).joinHub(stores, session);
  return respond(stores, call, session, before);
}

/** Gives the session if this hook is to stay as its watcher's parent. */
async function run(db: Database, connect: () => Promise<Hub>, call: Call): Promise<Session | undefined> {
  const { host, step, input } = call;
  const found = findSession(db, call);
  const cwd = found.session?.cwd ?? input.cwd ?? process.cwd();
  const settings = setupFor(host, cwd);
  const begin = async () =>
    settings && (await import("./begin.ts")).beginSession({ db, hub: await connect() }, call, cwd, settings);
  const session = found.begins ? await begin() : found.session;
  // A plugin loads before it knows of any session.
  if (settings && !session && !call.id && !call.profile.wake?.byPlugin) {
    const hint = "whatever runs the hook must pass on the host's JSON as its standard input";
    throw new BelayError("the hook's input has no session id, so that session gets no name and no mail", { hint });
  }
  if (!session || !settings) return;
  const before = { ...session };
  const [note, stamp] = [readNote(session), currentStamp()];
  const wasClear = note?.hopsClear === true && note.stamp === stamp;
  const worked = step === "tool-end" && isWork(input);
  let outcome: Outcome = "nothing";

  if (found.subagent) {
    await moveSession(db, session, subagentMove(call, session));
    if (worked) await (await connect()).resetHops({ name: session.name }, "tool");
  } else {
    const facts = factsOf(call, session, settings);
    // Whether a turn ends depends on the mail.
    await moveSession(db, session, step === "turn-end" ? "progress" : step, facts, input.failed);
    try {
      const stores = { db, hub: await connect() };
      outcome = await respondAsMember(stores, call, session, before);
      // After the hand-over, whose mail would otherwise start the count again. It rings the bell, so only if need be.
      if (isPersonal(input) && (!wasClear || outcome === "mail"))
        await stores.hub.resetHops({ name: session.name }, "person");
      if (step === "end") await (await import("./join.ts")).unbind(stores, session);
    } finally {
      if (step === "turn-end") await moveSession(db, session, outcome === "mail" ? "prolonged" : step);
    }
  }
  if (activityOf(before.state) !== activityOf(session.state)) await reportSession(await connect(), session);
  if (outcome === "background") return session;
  const ungreeted = !session.greeted && call.profile.carries.includes("prompt");
  if (!stamp || outcome === "mail" || ungreeted || found.subagent || session.state === "ended") return;
  const hopsClear = worked || isPersonal(input) || wasClear;
  await leaveNote({ db, hub: await connect() }, session, {
    stamp,
    hopsClear,
    ownerPid: call.agent?.identity.pid ?? null,
  });
}

export async function runHook(host: string, event: string, json: unknown): Promise<void> {
  const call = readCall(parseHost(host), event, json);
  if (!call || !Object.values(readProjects()).some((hosts) => hosts[call.host])) return;
  const staying = await runInTime(call);
  if (staying) await startWatcher(staying, { stay: true });
}

async function runInTime(call: Call): Promise<Session | undefined> {
  using _waits = limitLockWaits(lockWaitsMsMax);
  const db = await openPrivateStore();
  let hub: Hub | undefined;
  const { promise: late, reject } = Promise.withResolvers<never>();
  const limitMs = call.step === "end" ? lastHookMsMax : hookMsMax;
  const cancel = after(limitMs, () => reject(new TimeoutError("the hub did not answer in time")));
  try {
    return await Promise.race([
      run(db, async () => (hub ??= await openHub({ patienceMs: hubPatienceMs })), call),
      late,
    ]);
  } finally {
    await Promise.race([hub?.close(), late]).catch(() => {});
    cancel();
    db.close();
  }
}
