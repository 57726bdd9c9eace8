/** Waking costs more than what a link does when it wakes, so all that it does at rest is done at the same moments. */
import { elapsedMs, repeatedly } from "../time.ts";

/** Presence is repeated at each pulse, and two in a row can be lost before a machine counts as out of reach. */
const pulseMs = 4_000;

/** A timer that fires a little early must not fire twice for one pulse. */
const earlyMs = 20;

export function untilPulseMs(): number {
  return pulseMs + earlyMs - ((elapsedMs() + earlyMs) % pulseMs);
}

/** Calls `action` at every pulse. Gives a way to cancel. */
export function everyPulse(action: () => void): () => void {
  return repeatedly(untilPulseMs, action);
}
