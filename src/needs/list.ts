/** The one list of what needs a person. */
import { digest } from "#runtime/digest";
import { beingRestarted } from "../agents/reduce.ts";
import type { AgentState, Member } from "../hub/hub.ts";
import { iso } from "../time.ts";
import { askingReasons, type NeedKind, needKinds } from "./causes.ts";
import type { Decision, StoredNeed } from "./store.ts";

export interface Need {
  id: string;
  kind: NeedKind;
  /** Null for the team's, and for an agent that has none. */
  name: string | null;
  host: string | null;
  /** The linked machine that it is on, if that is another. */
  machine: string | null;
  reason: string;
  /** These three are private, and null for an agent that this machine has no record of. */
  tool: string | null;
  detail: string | null;
  where: { dir: string | null; socket: string | null; pane: string | null } | null;
  answerable: boolean;
  decision: (Omit<Decision, "at"> & { at: string }) | null;
  since: string;
  closedAt: string | null;
}

/** Ends the mail that tells people of a need, and no other notice. */
export const needNoticeEnd = ". See: belay needs";

export function fromStored(need: StoredNeed & { answerable?: boolean }): Need {
  const {
    id,
    kind,
    name,
    host,
    reason,
    tool,
    detail,
    dir,
    socket,
    pane,
    answerable = false,
    decision,
    since,
    closedAt,
  } = need;
  return {
    id,
    kind,
    name,
    host,
    machine: null,
    reason,
    tool,
    detail,
    where: { dir, socket, pane },
    answerable,
    decision: decision && { ...decision, at: iso(decision.at) },
    since: iso(since),
    closedAt: iso(closedAt),
  };
}

/** Each with what to say when the agent gives no reason. */
const publishedKinds: Partial<Record<AgentState, [NeedKind, string]>> = {
  waiting: ["question", askingReasons.question],
  failed: ["failed", "its last turn ended in an error"],
  stuck: ["stuck", "its screen has stopped changing"],
  dead: ["dead", "its process has gone"],
  limited: ["limited", "at a usage limit"],
};

/** What a member's published state says that it needs. */
export function fromPublished({ name, host, state, reason, since, machine, remote }: Member): Need[] {
  const [kind, usual] = (state && publishedKinds[state]) ?? [];
  if (!kind || !usual || !since || reason === beingRestarted) return [];
  return [
    {
      id: digest(`${name} ${state} ${since}`).slice(0, 8),
      kind: state === "waiting" && reason === askingReasons.approval ? "approval" : kind,
      name,
      host,
      machine: remote ? machine : null,
      reason: reason ?? usual,
      tool: null,
      detail: null,
      where: null,
      answerable: false,
      decision: null,
      since,
      closedAt: null,
    },
  ];
}

/** Without what is private. */
export const forMembers = (need: Need): Need => ({
  ...need,
  tool: null,
  detail: null,
  where: null,
  answerable: false,
  decision: null,
});

/** The open ones first, and of those the most urgent, and then the oldest. */
export function inOrder(needs: Need[]): Need[] {
  const rank = (need: Need) => (need.closedAt ? needKinds.length : needKinds.indexOf(need.kind));
  return needs.toSorted((a, b) => rank(a) - rank(b) || Date.parse(a.since) - Date.parse(b.since));
}
