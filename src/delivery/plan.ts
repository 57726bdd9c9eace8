/** Whether an agent's mail may be handed over now, and whether what was handed over must go again. Pure. */
import { limitIsUp, type Observed } from "../agents/reduce.ts";
import type { Session } from "../agents/sessions.ts";
import type { HookProfile, Step } from "../hosts/hook-profile.ts";
import type { Offer } from "../hub/hub.ts";

/** A prompt on the command line follows a session's start within this, and its hook takes the mail. */
const openingMs = 1000;

/** Delivered, and its marker has not shown. */
export type OpenOffer = Offer & { at: number };

type Permissions = Pick<Session, "unchecked" | "unattended">;

export interface AtHook {
  by: "hook";
  session: Pick<Session, "headless">;
  profile: HookProfile;
  step: Step;
  /** What this hook prints gets to the model. */
  reachesModel: boolean;
  /** A person wrote the prompt. */
  personal: boolean;
  /** The session has a live watcher, or is about to. */
  watched: boolean;
  /** Known only once the mail is claimed, since until then a watcher can queue more. */
  offers?: OpenOffer[];
  listening?: boolean;
}

interface AtWake {
  by: "wake";
  session: Permissions & Pick<Session, "startedAt">;
  /** As by Ctrl-Z. */
  suspended: boolean;
  /** When it was last woken, and how long a turn may take to start. */
  wokeAt: number;
  startMs: number;
  offers: OpenOffer[];
}

export type Occasion = AtHook | AtWake | { by: "monitor" } | { by: "keys"; session: Permissions; listening: boolean };

export type Plan =
  /** `waking`: only mail that may start or prolong a turn. */
  | { do: "hand over"; mail: "all" | "waking" }
  | { do: "wake" }
  | { do: "hold"; why: string }
  | { do: "offer again"; markers: string[] };

const hold = (why: string): Plan => ({ do: "hold", why });

export const listenerHasIt = "its listener hands it over";

/** With no permission checks, a colleague's words could run anything. */
export function mayWake({ unchecked, unattended }: Permissions): boolean {
  return unattended || !unchecked;
}

/** Whether a session should have a live watcher. */
export function wantsWatcher(session: Session): boolean {
  return session.mode === "live" && session.endedAt === null && !session.headless && mayWake(session);
}

function atHook({ turn }: Observed, hook: AtHook): Plan {
  const { session, profile, step, watched, offers = [] } = hook;
  if (!hook.reachesModel) return hold("the model would not read it");
  if (step === "start" && profile.startIsInstructions) return hold("it would stay in the system prompt");
  // Mail from a start hook is not read until the next prompt, while the watcher's wake starts a turn at once.
  if (step === "start" && watched && !profile.startsAtPrompt) return hold(listenerHasIt);
  if (step === "turn-end") {
    if (watched && profile.wake?.preferred) return hold(listenerHasIt);
    // A plugin goes on with a new prompt, which a headless run does not wait for.
    const ignored = turn.prolonged >= (profile.prolongMax ?? Number.POSITIVE_INFINITY);
    if (ignored || (session.headless && profile.wake?.byPlugin)) return hold("its host would not go on");
  }
  // A hook's text enters the conversation at once, ahead of whatever waits in the host's own queue.
  const queued = offers.filter(({ via }) => via === "wake" || via === "monitor");
  if (queued.some(({ via }) => (via === "wake" ? watched : hook.listening))) return hold(listenerHasIt);
  if (queued.length > 0) return { do: "offer again", markers: queued.map(({ marker }) => marker) };
  return { do: "hand over", mail: step === "start" || hook.personal ? "all" : "waking" };
}

function atWake({ turn, hookAt = 0 }: Observed, wake: AtWake, now: number): Plan {
  if (wake.suspended) return hold("it is suspended");
  if (turn.at === undefined && Math.abs(now - wake.session.startedAt) < openingMs) return hold("it has just started");
  if (hookAt < wake.wokeAt && Math.abs(now - wake.wokeAt) < wake.startMs) return hold("a turn is starting");
  // While the host's queue holds mail, later mail goes behind it, to keep its order.
  if (turn.open && !wake.offers.some(({ via }) => via === "wake")) return hold("its hooks hand it over");
  return { do: "wake" };
}

export function plan(known: Observed, occasion: Occasion, now: number): Plan {
  const { end, trouble, offScreen } = known;
  if (end) return hold("it has ended");
  // Keys reach whatever conversation is on screen, and every other way only this one.
  if (offScreen && occasion.by !== "keys") return hold("its conversation is not on screen");
  if (occasion.by === "hook") return atHook(known, occasion);
  if (trouble?.state === "failed") return hold("its last turn failed");
  if (trouble?.state === "limited" && !limitIsUp(known, now)) return hold("it is at a limit");
  if (occasion.by === "monitor") return { do: "hand over", mail: "waking" };
  if (occasion.by === "keys" && occasion.listening && !offScreen) return hold(listenerHasIt);
  if (!mayWake(occasion.session)) return hold("its permission checks are off, so that needs belay setup --unattended");
  return occasion.by === "wake" ? atWake(known, occasion, now) : { do: "wake" };
}

/** Whether the host has had every chance to show this marker. `queueMs` is the longest that it queues when idle. */
export function isOverdue({ turn, hookAt = 0 }: Observed, offer: OpenOffer, queueMs: number, now: number): boolean {
  // What a session is handed at its start is written down only with its first prompt.
  if (offer.via === "start" && (turn.at ?? 0) < offer.at) return false;
  return !turn.open && now - Math.max(hookAt, offer.at) >= queueMs;
}
