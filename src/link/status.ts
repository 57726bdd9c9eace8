import { isLinked, silentMsMax } from "../hub/local/linked.ts";
import type { Parts } from "../hub/local/parts.ts";
import { wallMs } from "../time.ts";
import { oldestQueued, queueLength } from "./outbox.ts";
import { problems } from "./problems.ts";
import { isRunning, linkRow } from "./state.ts";

/** A machine that has been silent for longer has probably gone for good, and is no longer worth a note. */
const missedMsMax = 7 * 86_400_000;

export type LinkStatus = NonNullable<ReturnType<typeof linkStatus>>;

/** Undefined for a store that is in no team. */
export function linkStatus(parts: Parts) {
  const { db } = parts;
  if (!isLinked(db)) return undefined;
  const { team, label, beat_at, head, cursor, replicas, trouble } = linkRow(db);
  const isFresh = (at: number) => Math.abs(wallMs() - at) < silentMsMax;
  const state = !isRunning(parts) ? "stopped" : !isFresh(beat_at) ? "stalled" : trouble ? "failing" : "connected";
  // A machine that is linked again has a new id, and the same name.
  const machines = db.all<{ label: string; heard_at: number }>(
    "SELECT label, max(heard_at) AS heard_at FROM link_machines WHERE heard_at > ? GROUP BY label ORDER BY label",
    wallMs() - missedMsMax,
  );
  return {
    team,
    machine: label,
    state: state as "stopped" | "stalled" | "failing" | "connected",
    trouble,
    beatAt: beat_at,
    replicas,
    /** Changes that are queued here, and entries of the stream that have yet to be applied here. */
    unsent: queueLength(db),
    oldestUnsentAt: oldestQueued(db),
    behind: Math.max(0, head - cursor),
    others: machines.map((other) => ({ name: other.label, reached: isFresh(other.heard_at) })),
    problems: problems(db),
  };
}
