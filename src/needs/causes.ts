/** What an agent needs a person for, by what is known of it. Pure. */

import { awaitsUp, isAsking, type Observation, type Observed, standingOf, type Wanted } from "../agents/reduce.ts";
import { withReset } from "../text/reset.ts";

export const needKinds = ["approval", "question", "failed", "stuck", "dead", "stalled", "limited"] as const;

/** In order of urgency. `stalled` is the team's, and follows from no one record. */
export type NeedKind = (typeof needKinds)[number];

export interface Cause {
  /** The same for as long as it lasts, and never that of a later request. */
  key: string;
  kind: NeedKind;
  /** The watchdog's word for it, which an alert begins with. */
  status: string;
  /** What anyone may know. */
  reason: string;
  /** For its person alone. Left out while it is not known, or no longer in view. */
  tool?: string;
  detail?: string;
}

export const askingReasons = { approval: "it needs a person's approval", question: "it needs a person" };

/** `askedAt` is its time in `Observed`, which no other open request has. */
export const requestKey = (askedAt: number) => `request ${askedAt}`;

const promptKey = "prompt";

/** A status file or a title says that there is a prompt, and only the screen says which. */
export function isSameCause(a: string, b: string): boolean {
  return a === b || ([a, b].includes(promptKey) && a.startsWith(promptKey) && b.startsWith(promptKey));
}

const approvalWords = /\b(proceed|allow|permission|approve|run the following|(make|apply) (this|the following))\b/i;

const kindOnScreen = (words: string) => (approvalWords.test(words) ? "approval" : "question");

function asking(key: string, kind: "approval" | "question", detail?: string, tool?: string): Cause {
  return { key, kind, status: "WAITING", reason: askingReasons[kind], tool, detail };
}

function requests(known: Observed): Cause[] {
  const { calls, approvals, screen } = known;
  const shown = screen?.state === "waiting" ? (screen.dialog ?? screen.detail) : undefined;
  if (!isAsking(known)) {
    // A pane of another width breaks its lines elsewhere.
    const key = shown ? `${promptKey} ${shown.replace(/\s/g, "")}` : promptKey;
    return [asking(key, kindOnScreen(shown ?? ""), shown)];
  }
  const named = calls.flatMap(({ askedAt, question, detail, input, tool }) =>
    askedAt === undefined ? [] : asking(requestKey(askedAt), question ? "question" : "approval", detail ?? input, tool),
  );
  // A screen shows one request, and with several nothing says which.
  const own = named.length + approvals.length === 1 ? shown : undefined;
  return [...named, ...approvals.map((at) => asking(requestKey(at), "approval", own))];
}

export function causesOf(wanted: Wanted, known: Observed, now: number): Cause[] {
  // A one-off run is its caller's concern.
  if (wanted === "nothing" || wanted === "stopped" || awaitsUp(wanted)) return [];
  const { state, reason } = standingOf(wanted, known, now);
  const { unaided, limit } = known;
  if (state === "waiting") return requests(known);
  if (state === "limited" || state === "failed") {
    const resetAt = state === "limited" ? limit?.resetAt : undefined;
    // A limit that lasts past its stated reset is a new need, even for a person who knew of the limit.
    const outlasted = resetAt !== undefined && limit?.tries !== 0;
    const why = `${outlasted ? "still held up after its reset time: " : ""}${reason ?? state}`;
    const detail = resetAt === undefined || outlasted ? why : withReset(resetAt, why);
    const status = state === "failed" ? "FAILED" : "LIMITED";
    return [{ key: outlasted ? "outlasted" : state, kind: state, status, reason: why, detail }];
  }
  if (!unaided || state === "ended") return [];
  const { status, why, detail = why } = unaided;
  return [{ key: status, kind: state === "dead" ? "dead" : "stuck", status, reason: why, detail }];
}

/** `working`: its dialog has gone and its turn goes on, which is all that a status file or a screen can say. */
export type Ending = "allowed" | "refused" | "working";

/** What an observation that closes a request says of how it was answered. */
export function endingBy(seen: Observation | undefined): Ending | undefined {
  if (seen?.kind === "status" || seen?.kind === "screen") return seen.state === "working" ? "working" : undefined;
  if (seen?.kind !== "hook") return undefined;
  return seen.step === "tool-end" ? "allowed" : seen.answer;
}
