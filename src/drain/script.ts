/** `belay drain emit`. */

import { exitCodes } from "../errors.ts";
import { log } from "../log.ts";
import { lockDeadline } from "../store/waiting.ts";
import { emit } from "./emit.ts";
import { givenOwner, scriptOwner } from "./events/owner.ts";
import { isDraining } from "./fire.ts";
import { exitCodeOf } from "./flush.ts";
import { deadlineMsDefault, isAwaited, turnStarted } from "./library/events.ts";
import { skipOnSignals } from "./skip.ts";
import { loadHandlers } from "./wanted.ts";

interface ScriptEvent {
  type: string;
  session: string | undefined;
  ownerPid: number | undefined;
  failed: boolean;
  deadlineMs: number | undefined;
}

/** Fires a script's event, and waits for the handlers of the two awaited ones. */
export async function emitFromScript(event: ScriptEvent): Promise<{ fired: boolean; exitCode: number }> {
  const { type, session, failed, deadlineMs } = event;
  const owner = event.ownerPid === undefined ? undefined : givenOwner(event.ownerPid);
  if (!isDraining()) return { fired: false, exitCode: exitCodes.done };
  using _waits = lockDeadline(deadlineMs ?? deadlineMsDefault);
  const wait = isAwaited(type);
  const skip = wait ? skipOnSignals() : undefined;
  const { fired, delivered } = await emit(
    { type, session, owner, failed },
    { wait, skip, deadlineMs, echo: true, findOwner: (db) => scriptOwner(db, type === turnStarted) },
  );
  if (!fired) await log.info(`${type} has fired already; a new turn begins with: belay drain emit ${turnStarted}`);
  // After the event is safely stored, since nobody would see a background delivery fail.
  await loadHandlers();
  return { fired, exitCode: delivered ? exitCodeOf(delivered) : exitCodes.done };
}
