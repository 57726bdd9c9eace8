import { observe } from "../../agents/observe.ts";
import type { Hooked } from "../../agents/record.ts";
import { ensureSupervisor } from "../../agents/supervisor/start.ts";
import type { Step } from "../../hosts/hook-profile.ts";
import type { Waker } from "../../hosts/wake-profile.ts";
import type { Hub } from "../../hub/hub.ts";
import { isSuspended } from "../../process/identity.ts";
import type { Database } from "../../store/database.ts";
import { pause, wallMs } from "../../time.ts";
import { mailBatch } from "../batch.ts";
import type { Channel } from "../loop.ts";
import { type OpenOffer, plan } from "../plan.ts";
import { betweenHooks } from "../receipts.ts";

/** Claude's socket was seen to take 30,000 characters whole, and one argument may have 128 KiB. */
const wakeBytesMax = 24_000;

/** How often a watcher that holds mail looks again: for a turn's end, and for what can take hours. */
const lookMs = 150;
const slowLookMs = 2000;

/** Pauses before trying again. After the last, the watcher ends, and so stops counting as a listener. */
const retryMs = [300, 1500];

/** Starts a turn of an idle session, by its host's own way. `current` gives its record as it is now. */
export function wakeChannel(stores: { db: Database; hub: Hub }, waker: Waker, current: () => Hooked): Channel {
  const upkeep = betweenHooks(stores, current);
  let wokeAt = 0;
  let mayBeQueued = false;

  /** Stops asking the hub once no wake waits in the host's queue, since a turn can last for hours. */
  async function pollOffers({ name, observed }: Hooked): Promise<OpenOffer[]> {
    if (!mayBeQueued || !observed.turn.open) return [];
    const offers = await stores.hub.unconfirmed({ name });
    mayBeQueued = offers.some(({ via }) => via === "wake");
    return offers;
  }

  function isDue({ session, observed }: Hooked, offers: OpenOffer[]): boolean {
    const facts = { session, suspended: isSuspended(session.owner), wokeAt, startMs: waker.startMs, offers };
    return plan(observed, { by: "wake", ...facts }, wallMs()).do === "wake";
  }

  /** Whether its conversation is the one on screen. With no pane to look at, that is assumed. */
  async function confirmOnScreen(agent: Hooked): Promise<boolean> {
    if (!waker.isOnScreen || agent.session.shared || !agent.pane) return true;
    const { screensOf } = await import("../../pane/tmux/screens.ts");
    const onScreen = await screensOf([agent]).then(
      ([seen]) => !seen || waker.isOnScreen?.(agent.session, seen.pane) === true,
      () => false,
    );
    await observe(stores, agent, { kind: "conversation", onScreen });
    return onScreen;
  }

  return {
    async ready(signal) {
      for (let agent = current(); !signal?.aborted && !isDue(agent, await pollOffers(agent)); agent = current()) {
        const { offScreen, trouble } = agent.observed;
        // Only the supervisor would see the end of a trouble on screen.
        if (trouble) await ensureSupervisor();
        await pause(trouble || (offScreen && waker.isOnScreen) ? slowLookMs : lookMs, signal);
        if (offScreen) await confirmOnScreen(current());
      }
    },
    async put(messages, { signal, offer }) {
      if (signal?.aborted) return 0;
      const agent = current();
      // Claiming the mail can wait for a lock, and the agent may have moved on meanwhile.
      if (!isDue(agent, await pollOffers(agent)) || !(await confirmOnScreen(agent))) return "later";
      const { session } = agent;
      const { text, marker, ids } = mailBatch(session.name, messages, wakeBytesMax);
      await offer(ids.map((id) => ({ id, marker, session: `${session.host}:${session.id}`, via: "wake" })));
      // Before the wake, since a short turn can end at once.
      const reports = waker.firesNoHook && !agent.observed.turn.open;
      const report = (step: Step) => reports && observe(stores, agent, { kind: "hook", at: wallMs(), step });
      await report("prompt");
      for (const delayMs of [...retryMs, undefined]) {
        try {
          wokeAt = wallMs();
          await waker.wake(session, text, signal);
          break;
        } catch (error) {
          if (delayMs === undefined) {
            await report("halt");
            throw error;
          }
          await pause(delayMs, signal);
          if (signal?.aborted) return 0;
        }
      }
      mayBeQueued = true;
      return ids.length;
    },
    gone: () => waker.gone?.() ?? false,
    upkeep: () => upkeep(wokeAt),
  };
}
