/** One hook, from its input to its output. The session's own record comes first, since the hub may be away. */
import type { Hub } from "../hub/hub.ts";
import { openHub } from "../hub/open.ts";
import { activityOf, type Move } from "../sessions/advance.ts";
import { moveSession, reportSession } from "../sessions/move.ts";
import { type Session, turnIsOpen } from "../sessions/session.ts";
import { type HostSettings, readProjects, setupFor } from "../setup/settings.ts";
import type { Database } from "../store/database.ts";
import { openPrivateStore } from "../store/private.ts";
import type { Call } from "./call.ts";
import { findSession } from "./find.ts";
import { isPersonal, respond } from "./respond.ts";
import { isWork } from "./work.ts";

/** The agent waits for every hook, so a hub that is away is given up on at once. */
const hubPatienceMs = 1000;

/** A restarted agent needs only the gist of its task. */
const taskCharactersMax = 8000;

function factsOf({ step, input }: Call, session: Session, { mode, unattended }: HostSettings): Partial<Session> {
  const { transcript, unchecked, prompt, forgot } = input;
  const task = step === "prompt" && prompt && isPersonal(input) && prompt.slice(0, taskCharactersMax).toWellFormed();
  return {
    mode,
    unattended,
    ...(unchecked !== undefined && { unchecked }),
    ...(transcript && transcript !== session.transcript && { transcript, scanned: 0 }),
    ...(task && { task }),
    ...((forgot || mode !== session.mode) && { greeted: false }),
  };
}

/** A subagent's tool calls and questions are part of its parent's turn, which it neither opens nor ends. */
function subagentMove({ step }: Call, session: Session): Move {
  return turnIsOpen(session) && ["tool", "tool-end", "asking", "answered"].includes(step) ? step : "progress";
}

async function run(db: Database, connect: () => Promise<Hub>, call: Call): Promise<void> {
  const { host, step, input } = call;
  const found = findSession(db, call);
  const cwd = found.session?.cwd ?? input.cwd ?? process.cwd();
  const settings = setupFor(host, cwd);
  const begin = async () =>
    settings && (await import("./begin.ts")).beginSession({ db, hub: await connect() }, call, cwd, settings);
  const session = found.begins ? await begin() : found.session;
  if (!session || !settings) return;
  const before = { ...session };

  if (found.subagent) {
    await moveSession(db, session, subagentMove(call, session));
    if (step === "tool-end" && isWork(input)) await (await connect()).resetHops({ name: session.name }, "tool");
  } else {
    const facts = factsOf(call, session, settings);
    // Whether a turn ends depends on the mail.
    await moveSession(db, session, step === "turn-end" ? "progress" : step, facts, input.failed);
    let handed = false;
    try {
      const stores = { db, hub: await connect() };
      if (!session.joined) await (await import("./join.ts")).joinHub(stores, session);
      handed = await respond(stores, call, session, before);
      if (step === "end") await (await import("./join.ts")).unbind(stores, session);
    } finally {
      if (step === "turn-end") await moveSession(db, session, handed ? "prolonged" : step);
    }
  }
  if (activityOf(before.state) !== activityOf(session.state)) await reportSession(await connect(), session);
}

export async function runHook(call: Call): Promise<void> {
  if (!Object.values(readProjects()).some((hosts) => hosts[call.host])) return;
  const db = await openPrivateStore();
  let hub: Hub | undefined;
  try {
    await run(db, async () => (hub ??= await openHub({ patienceMs: hubPatienceMs })), call);
  } finally {
    await hub?.close();
    db.close();
  }
}
