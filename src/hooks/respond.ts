/** All that a hook does with the hub. */

import { markersIn } from "../sessions/markers.ts";
import { settleReceipts } from "../sessions/receipts.ts";
import { saveSession } from "../sessions/records.ts";
import type { Session } from "../sessions/session.ts";
import type { Stores } from "../sessions/stores.ts";
import { type Answer, answer } from "./answer.ts";
import type { Call } from "./call.ts";
import { backgroundOutput, startWatcher, watcherState } from "./live.ts";
import { isPersonal } from "./prompt.ts";
import { writeToHost } from "./stdio.ts";
import { isWork } from "./work.ts";

const reachesModel = ({ step, input, profile }: Call) => profile.carries.includes(step) && !input.unread;

function mailFor(call: Call, session: Session, watched: boolean): Answer["mail"] {
  const { step, input, profile } = call;
  if (!reachesModel(call)) return "none";
  // What a start hands over waits for a prompt, where the watcher's wake starts a turn.
  if (step === "start") return watched && !profile.startsAtPrompt ? "none" : "all";
  if (step === "turn-end") {
    // A plugin goes on with a new prompt, which a headless run does not wait for.
    const ignored = session.prolonged >= (profile.prolongMax ?? Number.POSITIVE_INFINITY);
    if (watched && profile.wake?.preferred) return "none";
    if (ignored || (session.headless && profile.wake?.byPlugin)) return "none";
  }
  return isPersonal(input) ? "all" : "waking";
}

async function greeting(call: Call, { host, mode, name, room, id, greeted }: Session) {
  if (greeted || (call.step !== "start" && call.step !== "prompt") || !reachesModel(call)) return undefined;
  return (await import("../hosts/rules.ts")).onboarding({ host, mode, name, room, session: id });
}

/** What the hook has given its host. */
export type Outcome = "nothing" | "mail" | "background";

/** `before` is the session as it stood before this call. */
export async function respond(stores: Stores, call: Call, session: Session, before: Session): Promise<Outcome> {
  const { db, hub } = stores;
  const { step, input, profile } = call;
  const me = { name: session.name };
  const markers = markersIn(`${input.prompt ?? ""} ${input.shown ?? ""}`);
  if (markers.length > 0) await hub.confirm(me, markers);
  // Only the time that it sat idle before this call can make a marker overdue.
  const { state, eventAt, turnAt } = before;
  await settleReceipts(stores, { ...session, state, eventAt, turnAt }, step === "end");
  if (step === "end") return "nothing";
  if (step === "tool-end" && isWork(input)) await hub.resetHops(me, "tool");

  const background = backgroundOutput(session);
  if (background) {
    // The host reads no more of this hook, so the greeting and the mail go with the next, or with a wake.
    writeToHost(background);
    return "background";
  }
  const watcher = watcherState(session);
  const watch = watcher === "due" && profile.wake?.byPlugin ? session.id : undefined;
  const text = await greeting(call, session);
  const watched = watcher !== "none";
  const handed = await answer(hub, call, session, { mail: mailFor(call, session, watched), watched, text, watch });
  if (text) await saveSession(db, session, { greeted: true });
  if (watcher === "due" && !watch) await startWatcher(session);
  return handed ? "mail" : "nothing";
}
