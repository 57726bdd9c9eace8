import { errorCode } from "../errors.ts";
import { elapsedMs, pause } from "../time.ts";
import { ancestry } from "./ancestry.ts";
import { type Identity, liveness } from "./identity.ts";
import { readStatus, readUid } from "./read.ts";

/** Long enough for a program to finish a write and tidy up. */
const defaultGraceMs = 2000;

/** KILL acts at once, unless the process is stuck inside the kernel. */
const killWaitMs = 2000;

/** Only a parent is told of a death, so this is how late one can be seen. */
const lookMsMax = 25;

type Termination =
  /** `signal` is the last one sent, or null if it had already gone. */
  { ended: true; signal: "SIGTERM" | "SIGKILL" | null } | { ended: false; reason: string };

/** Why this process must not be signalled, if there is a reason. */
export function protection({ pid }: Identity, ancestors = ancestry()): string | undefined {
  if (pid === process.pid) return "it is this very process";
  if (pid === 1 || ancestors.some((above) => above.pid === pid)) return "it is an ancestor of this process";
  return readUid(pid) === process.getuid?.() ? undefined : "it belongs to another user";
}

/** Sends one signal, if the pid is still that process. */
function send(identity: Identity, signal: NodeJS.Signals): "sent" | "dead" | "unknown" | "denied" {
  const state = liveness(identity);
  if (state !== "alive") return state;
  try {
    process.kill(identity.pid, signal);
    return "sent";
  } catch (error) {
    return errorCode(error) === "ESRCH" ? "dead" : "denied";
  }
}

async function diesWithin(identity: Identity, waitMs: number): Promise<boolean> {
  const deadline = elapsedMs() + waitMs;
  for (let lookMs = 1; liveness(identity) !== "dead"; lookMs = Math.min(lookMs * 2, lookMsMax)) {
    if (elapsedMs() > deadline) return false;
    await pause(lookMs);
  }
  return true;
}

/** Ends one process of this user: TERM, then KILL after `graceMs`. Never this process, an ancestor or a group. */
export async function terminate(identity: Identity, { graceMs = defaultGraceMs } = {}): Promise<Termination> {
  const unseen = { ended: false, reason: "it cannot be seen from here" } as const;
  const reason = protection(identity);
  const state = liveness(identity);
  if (state !== "alive") return state === "dead" ? { ended: true, signal: null } : unseen;
  if (reason) return { ended: false, reason };
  let last: "SIGTERM" | "SIGKILL" | null = null;
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    const outcome = send(identity, signal);
    if (outcome === "dead") return { ended: true, signal: last };
    if (outcome === "unknown") return unseen;
    if (outcome === "denied") return { ended: false, reason: "the system does not allow signalling it" };
    last = signal;
    // A stopped process acts on TERM only once it runs again.
    if (signal === "SIGTERM" && readStatus(identity.pid)?.state === "stopped") send(identity, "SIGCONT");
    if (await diesWithin(identity, signal === "SIGTERM" ? graceMs : killWaitMs)) return { ended: true, signal };
  }
  return { ended: false, reason: "it is still there after KILL" };
}
