import type { AgentState } from "../hub/hub.ts";
import { branchOf } from "../project/repository.ts";
import type { Teammate } from "./team.ts";

/** What `status` and `wait` print under `--json`. */
export interface Status {
  name: string;
  host: string | null;
  state: AgentState | null;
  reason: string | null;
  since: string | null;
  session: string | null;
  dir: string | null;
  branch: string | null;
  pane: string | null;
  machine: string | null;
  unread: number;
  tasks: string[];
  waitsFor: { name: string; why: string }[];
  tokens: { input: number; output: number; cached: number } | null;
}

export function statusOf({ name, host, state, reason, since, place, machine, unread, tasks }: Teammate): Status {
  const { session, dir, pane } = place;
  const branch = (dir && branchOf(dir)) ?? null;
  return {
    name,
    host,
    state,
    reason,
    since,
    session,
    dir,
    branch,
    pane,
    machine,
    unread,
    tasks,
    waitsFor: [],
    tokens: null,
  };
}
