import type { Waker } from "../../hosts/wake-profile.ts";
import type { Hub } from "../../hub/hub.ts";
import { turnIsOpen } from "../../sessions/advance.ts";
import { isStopped, mayWake, type Session } from "../../sessions/session.ts";
import { pause, wallMs } from "../../time.ts";
import type { Sink } from "../sink.ts";
import { parcel } from "./fit.ts";

/** Claude's socket was seen to take 30,000 characters whole, and one argument may have 128 KiB. */
const wakeBytesMax = 24_000;

/** How often a watcher that waits for the turn to end looks at its session. */
const lookMs = 150;

/** A prompt on the command line follows a session's start within this, and its hook takes the mail. */
const openingMs = 1000;

/** Pauses before trying again. After the last, the watcher ends, and so stops counting as a listener. */
const retryMs = [300, 1500];

/** Starts a turn of an idle session. While one is open, its hooks hand over the mail. */
export function wakeSink(hub: Hub, waker: Waker, current: () => Session): Sink {
  let wokeAt = 0;
  let queued = false;

  async function isDue(): Promise<boolean> {
    const session = current();
    const now = wallMs();
    if (session.state === "ended" || !mayWake(session) || isStopped(session)) return false;
    if (session.turnAt === null && Math.abs(now - session.startedAt) < openingMs) return false;
    if (session.eventAt < wokeAt && Math.abs(now - wokeAt) < waker.startMs) return false;
    if (!turnIsOpen(session)) return true;
    // While the host's queue holds mail, later mail goes behind it, to keep its order.
    queued &&= (await hub.unconfirmed({ name: session.name })).some(({ via }) => via === "wake");
    return queued;
  }

  return {
    async ready(signal) {
      while (!signal?.aborted && !(await isDue())) await pause(lookMs, signal);
    },
    async put(messages, { signal, offer }) {
      if (signal?.aborted) return 0;
      const session = current();
      const { text, marker, ids } = parcel(session.name, messages, wakeBytesMax);
      await offer(ids.map((id) => ({ id, marker, session: `${session.host}:${session.id}`, via: "wake" })));
      for (const delayMs of [...retryMs, undefined]) {
        try {
          wokeAt = wallMs();
          await waker.wake(session, text, signal);
          break;
        } catch (error) {
          if (delayMs === undefined) throw error;
          await pause(delayMs, signal);
          if (signal?.aborted) return 0;
        }
      }
      queued = true;
      return ids.length;
    },
    gone: () => waker.gone?.() ?? false,
  };
}
