import type { Tokens } from "../hosts/transcript-profile.ts";
import type { AgentState } from "../hub/hub.ts";
import { branchOf } from "../project/repository.ts";
import type { Teammate } from "./teammate.ts";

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
  tool: string | null;
  tokens: Tokens | null;
}

/** The call that began last, of those under way. */
function toolOf({ state, record }: Teammate): string | null {
  const call = state === "working" || state === "waiting" ? record?.observed.calls.at(-1) : undefined;
  return call?.tool ? [call.tool, call.input].filter(Boolean).join(": ") : null;
}

export function statusOf(agent: Teammate): Status {
  const { name, host, state, reason, since, place, machine, unread, tasks } = agent;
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
    waitsFor: agent.waitsFor ?? [],
    tool: toolOf(agent),
    tokens: agent.tokens ?? null,
  };
}
