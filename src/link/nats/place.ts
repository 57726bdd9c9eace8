/** Where this machine is in the stream, against what the stream says of itself. */
import { pause } from "../../time.ts";
import { transact } from "../apply/transaction.ts";
import { skipTo, startOver } from "../gaps.ts";
import { warnOf } from "../problems.ts";
import { linkRow, noteStream } from "../state.ts";
import type { Attempt } from "../troubles.ts";
import type { Line } from "./line.ts";

/** How often the stream is asked where it ends. */
const lookMs = 2_000;

/** A server that has just become leader may not yet have applied the stream's last entries. */
const settleMs = 2_000;

/** Makes the cursor one that the stream can go on from. */
export async function findPlace(line: Line, { patienceMs }: Attempt) {
  const { hub } = line;
  let { state } = await line.stream(patienceMs);
  if (state.last_seq < linkRow(hub.db).cursor) {
    await pause(settleMs, line.signal);
    ({ state } = await line.stream(patienceMs));
  }
  const { first_seq, last_seq } = state;
  const problems = transact(hub, () => {
    if (last_seq < linkRow(hub.db).cursor) startOver(hub.db, last_seq);
    const { cursor } = linkRow(hub.db);
    if (first_seq > cursor + 1) skipTo(hub.db, cursor, first_seq);
  });
  await warnOf(problems);
  return { ...linkRow(hub.db), head: last_seq };
}

/** Fails once the cursor has stood for a while anywhere but at the stream's end. */
export async function watchProgress(line: Line, attempt: Attempt, signal: AbortSignal): Promise<void> {
  const { db } = line.hub;
  let waiting: { cursor: number; since: number } | undefined;
  while (!signal.aborted) {
    const { state, config } = await line.stream(attempt.patienceMs);
    noteStream(db, state.last_seq, config.num_replicas);
    const { cursor } = linkRow(db);
    if (cursor === state.last_seq) {
      waiting = undefined;
      attempt.working();
    } else if (cursor !== waiting?.cursor) waiting = { cursor, since: performance.now() };
    else if (performance.now() - waiting.since > attempt.patienceMs) throw new Error("the stream has stalled");
    await pause(lookMs, signal);
  }
}
