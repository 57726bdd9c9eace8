/** Where this machine is in the stream, against what the stream says of itself. */
import type { StreamState } from "@nats-io/jetstream";
import { elapsedMs, pause } from "../../time.ts";
import { transact } from "../apply/transaction.ts";
import { skipTo, startOver } from "../gaps.ts";
import { warnOf } from "../problems.ts";
import { untilPulseMs } from "../pulse.ts";
import { endsShort, knownEnd } from "../sent.ts";
import { linkRow, noteStream } from "../state.ts";
import type { Attempt } from "../troubles.ts";
import type { Line } from "./line.ts";
import { namesOf } from "./stream.ts";

/** How often the stream is asked where it ends, while this machine is not there. */
const lookMs = 2_000;

/** A server that has just become leader may not yet have applied the stream's last entries. */
const settleMs = 2_000;

/** The first entry after `cursor` that the stream still has, or else the next that it will get. */
async function firstKept(line: Line, patienceMs: number, cursor: number, state: StreamState): Promise<number> {
  let next = Math.max(cursor + 1, state.first_seq);
  if (!state.num_deleted) return next;
  const { streams } = await line.jetstream(patienceMs).jetstreamManager(false);
  const detailed = await line.unlessCut(streams.info(namesOf(line.team).stream, { deleted_details: true }));
  const deleted = new Set(detailed.state.deleted);
  while (deleted.has(next)) next++;
  return next;
}

/** Makes the cursor one that the stream can go on from. */
export async function findPlace(line: Line, { patienceMs }: Attempt) {
  const { hub } = line;
  // Read first, since this machine may send meanwhile.
  const known = knownEnd(hub.db);
  let { state } = await line.stream(patienceMs);
  if (state.last_seq < known) {
    await pause(settleMs, line.signal);
    ({ state } = await line.stream(patienceMs));
  }
  const { last_seq } = state;
  if (last_seq < linkRow(hub.db).cursor) await warnOf(await transact(hub, () => startOver(hub.db, last_seq)));
  else if (last_seq < known) await warnOf(await transact(hub, () => endsShort(hub.db, last_seq)));
  const { cursor } = linkRow(hub.db);
  const next = await firstKept(line, patienceMs, cursor, state);
  if (next > cursor + 1) await warnOf(await transact(hub, () => skipTo(hub.db, cursor, next)));
  return { ...linkRow(hub.db), head: last_seq };
}

/** Fails once the cursor has stood for a while anywhere but at the stream's end. */
export async function watchProgress(line: Line, attempt: Attempt, signal: AbortSignal): Promise<void> {
  const { db } = line.hub;
  let waiting: { cursor: number; since: number } | undefined;
  while (!signal.aborted) {
    const known = knownEnd(db);
    const { state, config } = await line.stream(attempt.patienceMs);
    await noteStream(db, state.last_seq, config.num_replicas);
    const { cursor } = linkRow(db);
    if (cursor === state.last_seq && known <= cursor) {
      waiting = undefined;
      attempt.working();
    } else if (cursor !== waiting?.cursor) waiting = { cursor, since: elapsedMs() };
    else if (elapsedMs() - waiting.since > attempt.patienceMs) throw new Error("the stream has stalled");
    await pause(waiting ? lookMs : untilPulseMs(), signal);
  }
}
