import type { Identity, Liveness } from "../process/identity.ts";

export interface Verdict {
  orphan: boolean;
  reason: string;
}

/** A process that looks like a watcher, and what should become of it. */
export interface Candidate extends Verdict {
  identity: Identity;
  kind: "belay" | "agmsg";
  name: string | null;
  instance: string | null;
  project: string | null;
  /** Its row in the private store. */
  record?: number;
}

export const keep = (reason: string): Verdict => ({ orphan: false, reason });
export const orphaned = (reason: string): Verdict => ({ orphan: true, reason });

/** For a watcher of Belay's own that is not known to be dead. A service has no owner. */
export function judgeWatcher(watcher: Liveness, owner: { label: string; liveness: Liveness } | undefined): Verdict {
  if (watcher !== "alive") return keep("it cannot be seen from here");
  if (!owner) return keep("it is a service, with no owner");
  if (owner.liveness === "alive") return keep(`its owner, ${owner.label}, is running`);
  // A sandbox hides processes that are alive, so not seeing one proves nothing.
  if (owner.liveness === "unknown") return keep(`its owner, ${owner.label}, cannot be seen from here`);
  return orphaned(`its owner, ${owner.label}, has exited`);
}
