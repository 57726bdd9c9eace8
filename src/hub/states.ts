/** What an agent's published state means, and how it is told to those that know only the first seven states. */
import { iso, wallMs } from "../time.ts";
import type { AgentState, BasicState, Member } from "./hub.ts";
import { leaseMs } from "./limits.ts";

/** The states that every release knows. Only these are stored, linked, or shown in `Member.activity`. */
export const basicStates = ["working", "idle", "waiting", "limited", "stuck", "dead", "ended"] as const;
export const agentStates = [...basicStates, "failed", "unknown"] as const;

/** The states in which an agent reads no mail until something else happens. */
export const blockedStates = ["dead", "limited", "failed", "waiting"] as const;

interface Said<State> {
  state: State;
  reason: string | null;
}

/** An older Belay rejects a state that it does not know, so each goes as this, with its name before the reason. */
const standIns = { failed: "waiting", unknown: "idle" } as const;

const marked = /^(failed|unknown|waiting|idle)(?:$|: )/;

const basicOf = (state: AgentState): BasicState =>
  state === "failed" || state === "unknown" ? standIns[state] : state;

function markOf({ state, reason }: Said<BasicState>) {
  const [mark = "", exact] = marked.exec(reason ?? "") ?? [];
  return exact && basicOf(exact as AgentState) === state
    ? { exact: exact as AgentState, length: mark.length }
    : undefined;
}

export function toBasic({ state: exact, reason }: Said<AgentState>): Said<BasicState> {
  const state = basicOf(exact);
  // A reason that happens to start like a mark gets a true one.
  if (state === exact && !markOf({ state, reason })) return { state, reason };
  return { state, reason: reason ? `${exact}: ${reason}` : exact };
}

export function fromBasic(said: Said<BasicState>): Said<AgentState> {
  const mark = markOf(said);
  return mark ? { state: mark.exact, reason: said.reason?.slice(mark.length) || null } : said;
}

export const isGone = (state: AgentState | null): boolean => state === "dead" || state === "ended";

/** What was last said of a name. With no host it has no agent. Times are in epoch milliseconds. */
interface Published {
  host: string | null;
  state: BasicState | null;
  reason: string | null;
  since: number | null;
  listening: boolean;
  heardAt: number | null;
}

export type ShownState = Pick<Member, "host" | "state" | "reason" | "since" | "activity">;

export const isLeased = ({ listening, heardAt }: Published): boolean =>
  listening || wallMs() - (heardAt ?? 0) < leaseMs;

export function shownState(published: Published): ShownState {
  const { host, state: basic, reason: basicReason, heardAt } = published;
  if (!host) return { host: null, state: null, reason: null, since: null, activity: null };
  const { state, reason } = basic
    ? fromBasic({ state: basic, reason: basicReason })
    : { state: null, reason: basicReason };
  const since = iso(published.since ?? 0);
  if (!basic || !state || state === "unknown") return { host, state: "unknown", reason, since, activity: null };
  if (!isGone(state) && !isLeased(published)) {
    return {
      host,
      state: "unknown",
      reason: `${state} when last heard from`,
      since: iso(heardAt ?? published.since ?? 0),
      activity: null,
    };
  }
  return {
    host,
    state,
    reason,
    since,
    activity: { host, state: basic, ...(basicReason && { reason: basicReason }), since },
  };
}
