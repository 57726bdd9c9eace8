import { liveness, parseIdentity, pidOf } from "../process/identity.ts";
import type { ProcessTable } from "../process/table.ts";
import { protection } from "../process/terminate.ts";
import { agmsgCandidates } from "./agmsg.ts";
import type { WatcherRow } from "./records.ts";
import { type Candidate, judgeWatcher, keep } from "./verdict.ts";

function recorded({ id, process, owner, host, name, instance, project }: WatcherRow): Candidate | [] {
  const identity = parseIdentity(process);
  const state = liveness(identity);
  // Whatever has a dead watcher's pid now is a stranger.
  if (!identity || state === "dead") return [];
  const label = `${host ? `${host} ` : ""}pid ${pidOf(owner)}`;
  const verdict = judgeWatcher(state, owner === null ? undefined : { label, liveness: liveness(owner) });
  return { identity, kind: "belay", name, instance, project, record: id, ...verdict };
}

/**
 * Every watcher with its verdict. Belay's own come from the private store alone: no command line says which state
 * folder a watcher uses or whom it is bound to, and nothing in `mail/` may choose what is signalled.
 */
export function findCandidates(table: ProcessTable, rows: WatcherRow[]): Candidate[] {
  const ancestors = table.ancestors(process.pid);
  return [...rows.flatMap(recorded), ...agmsgCandidates(table)]
    .map((candidate) => {
      const spared = candidate.orphan && protection(candidate.identity, ancestors);
      return spared ? { ...candidate, ...keep(`${candidate.reason}, but ${spared}`) } : candidate;
    })
    .sort((a, b) => a.identity.pid - b.identity.pid);
}
