export const turnStarted = "turn.started";
export const sessionIdle = "session.idle";
export const instanceDisposed = "server.instance.disposed";

/** Long enough for an upload, and shorter than the 10 s that Docker allows between SIGTERM and SIGKILL. */
export const deadlineMsDefault = 5000;

/** The two events that a host may exit right after. */
export function isAwaited(type: string): boolean {
  return type === sessionIdle || type === instanceDisposed;
}

/** Where a session stands. `active` is for one that has sent events, but never a `turn.started`. */
export type Phase = "active" | "active-idle" | "turn" | "turn-idle";

/** A `session.idle` that finds the session idle already is a repeat. */
export function isIdle(phase: Phase | undefined): boolean {
  return phase === "active-idle" || phase === "turn-idle";
}

/** Once a session reports turns, only a new turn ends its idleness. Until then, any event does. */
export function nextPhase(phase: Phase | undefined, type: string): Phase {
  if (type === turnStarted) return "turn";
  if (phase === "turn" || phase === "turn-idle") return isAwaited(type) ? "turn-idle" : phase;
  return isAwaited(type) ? "active-idle" : "active";
}
