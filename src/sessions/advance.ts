/** What each step does to a session. Pure. */
import type { Step } from "../hosts/hook-profile.ts";
import type { Activity } from "../hub/hub.ts";
import type { Progress } from "./note.ts";
import type { SessionState } from "./session.ts";

export function turnIsOpen({ state }: Pick<Progress, "state">): boolean {
  return state === "working" || state === "tool" || state === "waiting";
}

const inTurn = (tools: number) => ({ state: tools > 0 ? "tool" : "working", tools }) as const;

function changeOf(session: Progress, step: Step): Partial<Progress> {
  switch (step) {
    case "start":
      return {};
    case "prompt":
      return { ...inTurn(0), prolonged: 0 };
    case "tool":
      return inTurn(session.tools + 1);
    case "tool-end":
      return inTurn(Math.max(0, session.tools - 1));
    case "answered":
      return turnIsOpen(session) ? inTurn(session.tools) : {};
    case "asking":
      return { state: "waiting" };
    case "turn-end":
      return { state: "idle", tools: 0, prolonged: 0 };
    case "halt":
      return { state: session.state === "limited" ? "limited" : "idle", tools: 0, prolonged: 0 };
    case "limit":
      return { state: "limited", tools: 0, prolonged: 0 };
    case "end":
      return { state: "ended", tools: 0 };
  }
}

/** `prolonged`: a turn's end that mail has put off. `progress`: a sign of life that changes nothing. */
export type Move = Step | "prolonged" | "progress";

export function advance(session: Progress, move: Move, now: number): Partial<Progress> {
  if (session.state === "ended") return {};
  if (move === "progress") return { eventAt: now };
  const change = move === "prolonged" ? { ...inTurn(0), prolonged: session.prolonged + 1 } : changeOf(session, move);
  const opens = move === "prompt" || (!turnIsOpen(session) && turnIsOpen({ ...session, ...change }));
  return { ...change, eventAt: now, ...(opens && { turnAt: now }) };
}

export function activityOf(state: SessionState): Activity["state"] {
  return state === "tool" ? "working" : state;
}
