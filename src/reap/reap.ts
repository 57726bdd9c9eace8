import { RefusedError } from "../errors.ts";
import { readTable } from "../process/table.ts";
import { terminate } from "../process/terminate.ts";
import { fitsProject } from "../project/repository.ts";
import { hasPrivateStore } from "../store/existing.ts";
import { findCandidates } from "./candidates.ts";
import { useRecords, withRecords } from "./records.ts";
import type { Candidate } from "./verdict.ts";

/** A watcher that can still act on TERM is gone well within this. */
const graceMs = 1000;

export interface Reaping extends Pick<Candidate, "reason" | "kind" | "name" | "instance" | "project"> {
  pid: number;
  action: "reaped" | "would-reap" | "kept";
}

function outcome(candidate: Candidate, action: Reaping["action"], reason = candidate.reason): Reaping {
  const { identity, kind, name, instance, project } = candidate;
  return { pid: identity.pid, action, reason, kind, name, instance, project };
}

async function reapOne(candidate: Candidate): Promise<Reaping> {
  if (!candidate.orphan) return outcome(candidate, "kept");
  const result = await terminate(candidate.identity, { graceMs });
  if (!result.ended) return outcome(candidate, "kept", `${candidate.reason}, but ${result.reason}`);
  const { record, reason } = candidate;
  if (record !== undefined && result.signal) {
    const ending = { cause: "reaped", reason: `it was reaped: ${reason}` };
    await withRecords((records) => records.atomically(() => records.end(record, ending)));
  }
  return outcome(candidate, "reaped");
}

/** Each is checked and signalled alone, but their waits overlap, so many wedged ones take no longer than one. */
async function reapAll(candidates: Candidate[]): Promise<Reaping[]> {
  const outcomes = await Promise.all(candidates.map(reapOne));
  if (hasPrivateStore()) await withRecords((records) => records.sweep());
  return outcomes;
}

/** Ends orphaned watchers, and gives every candidate with its reason. Refuses where it cannot see. */
export async function reap({ dryRun }: { dryRun: boolean }): Promise<Reaping[]> {
  const table = readTable();
  if (table.blindSpot) {
    throw new RefusedError(`cannot see every process, so nothing was reaped: ${table.blindSpot}`, {
      hint: "run belay reap outside the sandbox, as a user who can see the whole process table",
    });
  }
  const candidates = findCandidates(table, hasPrivateStore() ? await useRecords((records) => records.running()) : []);
  if (!dryRun) return reapAll(candidates);
  return candidates.map((candidate) => outcome(candidate, candidate.orphan ? "would-reap" : "kept"));
}

/** What a starting watcher does: ends the orphans of its project, and any that holds its name. */
export async function reapAround({ project, name }: { project: string; name: string }): Promise<void> {
  const table = readTable();
  if (table.blindSpot) return;
  const isNear = (candidate: Candidate) =>
    candidate.name?.toLowerCase() === name.toLowerCase() ||
    (candidate.project !== null && fitsProject(candidate.project, project));
  const rows = (await withRecords((records) => records.running())) ?? [];
  await reapAll(findCandidates(table, rows).filter((candidate) => candidate.orphan && isNear(candidate)));
}
