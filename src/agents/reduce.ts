/** What each observation does to what is known of an agent, and the state that follows. Pure. Times are epoch ms. */
import type { Step, ToolCall } from "../hosts/hook-profile.ts";
import type { AgentState } from "../hub/hub.ts";

/** A limit that states no end, or outlasts it, is tried after this, and then twice as late each time. */
const retryMsMin = 5 * 60_000;
const retryMsMax = 3_600_000;

/** Hosts report no end for a refused call, so the oldest are dropped past this. */
const callsMax = 64;

const dayMs = 86_400_000;

export type Source = "hook" | "status" | "screen" | "process" | "watchdog";

/**
 * `down` was taken down and `later` went in a reboot: both wait for `up`. `nothing` is for a one-off run, which is not
 * expected back.
 */
export type Wanted = "running" | "restarted" | "stopped" | "down" | "later" | "nothing";

export const awaitsUp = (wanted: Wanted) => wanted === "down" || wanted === "later";

export interface HookObservation {
  kind: "hook";
  at: number;
  /** `prolonged`: a turn's end that mail has put off. */
  step: Step | "prolonged";
  subagent?: boolean;
  call?: ToolCall;
  /** A notice about an approval, which another hook may have reported already. */
  reminder?: boolean;
  answer?: "allowed" | "refused";
  /** Why the turn failed, or ran into a limit. */
  cause?: string;
  resetAt?: number;
  /** A person wrote the prompt. */
  personal?: boolean;
  /** At a turn's end, it was reminded of something that it owes. */
  reminded?: boolean;
}

/** A status file or a screen, as it was at `at` or later. */
export interface Look {
  kind: "status" | "screen";
  at: number;
  state: "idle" | "working" | "waiting" | "limited" | "failed" | "unknown";
  detail?: string;
  /** All that a prompt shows above its choices. */
  dialog?: string;
  resetAt?: number;
  /** The host is waiting out the limit by itself. */
  retrying?: boolean;
}

export type Observation =
  | HookObservation
  | Look
  /** `ending` is what its pane shows of how. */
  | { kind: "exit"; ending?: { clean: boolean; why: string } }
  /** The watchdog's verdict, with no `why` if it is not stuck. */
  | { kind: "stuck"; why?: string }
  /** It is dead or stuck, and only a person can mend that. With no `news`, that is over. */
  | { kind: "unaided"; news?: Observed["unaided"] }
  /** It was asked to go on after a limit. */
  | { kind: "retry"; at: number }
  /** Its host has taken a person's answer to that request, and has no hook to say so. */
  | { kind: "answer"; askedAt: number }
  | { kind: "conversation"; onScreen: boolean }
  /** Its hooks were removed, so nothing would ever end what they have opened. */
  | { kind: "unhooked" };

/** A state, why the agent is in it, and what showed that. */
export interface Standing {
  state: AgentState;
  reason: string | null;
  source: Source;
}

export interface Observed {
  /** Nothing that is observed of this run afterwards brings it back. */
  end?: Standing;
  /** It ended with work unfinished: in a turn, or held up by a limit or an error. */
  cutShort?: true;
  hookAt?: number;
  /**
   * Only hooks open a turn. `at` is when the open or the last one began. `personal`: a person's prompt was part of it.
   * `reminded`: it is the one that reads a reminder, or the next is.
   */
  turn: { open: boolean; at?: number; prolonged: number; personal?: boolean; reminded?: boolean };
  /** Tool calls under way, with the time of any request for approval. */
  calls: (ToolCall & { askedAt?: number })[];
  /** The times of open requests that name no call. */
  approvals: number[];
  /** The time of the latest request. Each has a later one, which is how it is known. */
  askedAt?: number;
  /** What these have shown since the last hook. */
  status?: Look["state"];
  screen?: Pick<Look, "state" | "detail" | "dialog">;
  trouble?: Standing;
  /** It is dead, or seems stuck, and no watchdog is seeing to it. `status` is the watchdog's word. `detail` is private. */
  unaided?: { status: string; why: string; detail?: string };
  /** Kept until a turn succeeds. `resetAt` is the time that the host stated. */
  limit?: { resetAt?: number; retryAt: number; tries: number };
  /** The process has left this conversation for another, or for none. */
  offScreen?: boolean;
}

export const beingRestarted = "it is being restarted";

export const unobserved: Observed = { turn: { open: false, prolonged: 0 }, calls: [], approvals: [] };

const closed = ({ turn }: Observed) => (turn.open ? { ...turn, open: false, prolonged: 0, reminded: undefined } : turn);
const opened = ({ turn }: Observed, at: number) => (turn.open ? turn : { ...turn, open: true, at });
const isSame = (a: ToolCall, b: ToolCall) => a.subagent === b.subagent && a.tool === b.tool && a.input === b.input;

function retried(known: Observed, at: number): Observed {
  const { limit } = known;
  if (!limit || at < limit.retryAt) return { ...known, trouble: undefined };
  const retryAt = at + Math.min(retryMsMin * 2 ** limit.tries, retryMsMax);
  return { ...known, trouble: undefined, limit: { ...limit, retryAt, tries: limit.tries + 1 } };
}

function limited(known: Observed, source: Source, at: number, reason: string, resetAt?: number): Observed {
  // Once 3pm has passed, "resets 3pm" reads as tomorrow's, and "in 2 hours" is later at each look.
  const repeated =
    reason === known.trouble?.reason || ((resetAt ?? 0) - (known.limit?.resetAt ?? Number.NaN)) % dayMs === 0;
  const stated = resetAt === undefined || repeated ? undefined : { resetAt, retryAt: resetAt, tries: 0 };
  const limit = stated ?? known.limit ?? { retryAt: at + retryMsMin, tries: 0 };
  return { ...known, trouble: { state: "limited", reason, source }, limit };
}

function withoutCall({ calls, approvals }: Observed, ended: ToolCall): Partial<Observed> {
  // Hosts differ in what they repeat of a call, so the surest match that there is decides.
  const match =
    calls.find(({ id }) => id !== undefined && id === ended.id) ??
    calls.find((call) => isSame(call, ended)) ??
    calls.find(({ tool, askedAt }) => askedAt === undefined && (tool ?? ended.tool) === ended.tool);
  const left = calls.filter((call) => call !== match);
  return { calls: left, approvals: left.length > 0 ? approvals : [] };
}

function withApproval(known: Observed, hook: HookObservation): Partial<Observed> {
  const [{ calls, approvals, askedAt: last = 0 }, { call = {}, reminder }] = [known, hook];
  if (reminder && isAsking(known)) return {};
  const at = Math.max(hook.at, last + 1);
  if (reminder || (call.tool ?? call.detail ?? call.question) === undefined)
    return { askedAt: at, approvals: [...approvals, at], calls: calls.length > 0 ? calls : [{}] };
  const unasked = calls.filter(({ askedAt }) => askedAt === undefined);
  const match =
    unasked.find(({ id }) => id !== undefined && id === call.id) ??
    unasked.findLast((it) => isSame(it, call)) ??
    unasked.findLast(({ input }) => input !== undefined && input === call.input) ??
    unasked.findLast(({ tool = call.tool }) => tool === (call.tool ?? tool));
  // A request that names no tool leaves the call as its end will name it.
  const asked = call.tool ? call : { ...call, ...match, detail: call.detail ?? match?.detail };
  const others = calls.filter((it) => it !== match);
  return { askedAt: at, calls: [...others, { ...asked, id: match?.id ?? call.id, askedAt: at }] };
}

function answered(known: Observed, isOver: (askedAt: number) => boolean): Observed {
  const calls = known.calls.map((it) =>
    it.askedAt !== undefined && isOver(it.askedAt) ? { ...it, askedAt: undefined } : it,
  );
  return { ...known, calls, approvals: known.approvals.filter((askedAt) => !isOver(askedAt)) };
}

/** An answer that names no call is taken to be for the oldest request. */
function withAnswer(known: Observed, { id }: ToolCall): Observed {
  const asked = known.calls.filter(({ askedAt }) => askedAt !== undefined);
  const at = id === undefined ? (known.approvals[0] ?? asked[0]?.askedAt) : asked.find((it) => it.id === id)?.askedAt;
  return answered(known, (askedAt) => askedAt === at);
}

function afterHook(before: Observed, hook: HookObservation): Observed {
  const { at, step, call = {}, cause } = hook;
  const trouble = before.trouble?.state === "stuck" ? undefined : before.trouble;
  const known = { ...before, hookAt: at, status: undefined, screen: undefined, trouble, unaided: undefined };
  // A subagent's calls are part of its parent's turn, which it neither opens nor ends.
  const working = hook.subagent ? known : { ...known, turn: opened(known, at), trouble: undefined, limit: undefined };
  const halted = { ...known, turn: closed(known), calls: [], approvals: [] };
  if (step === "tool") {
    const request = hook.answer && known.calls.find((it) => it.id === undefined && isSame(it, call));
    return { ...working, calls: [...known.calls.filter((it) => it !== request), call].slice(-callsMax) };
  }
  if (step === "tool-end") return { ...working, ...withoutCall(known, call) };
  if (step === "asking") return { ...working, ...withApproval(known, hook) };
  if (step === "answered") return withAnswer(known, call);
  if (hook.subagent) return known;
  switch (step) {
    case "compacted":
      return known;
    case "start":
    case "leave":
      return { ...known, offScreen: step === "leave" };
    case "prompt": {
      const turn = {
        ...working.turn,
        at,
        // Some hosts report the text that put off a turn's end as a prompt, and go on counting.
        prolonged: hook.personal ? 0 : known.turn.prolonged,
        personal: hook.personal || (known.turn.open && known.turn.personal),
      };
      return { ...retried(halted, at), turn, offScreen: false };
    }
    case "prolonged":
    case "turn-end": {
      const { prolonged, reminded } = working.turn;
      const turn =
        step === "turn-end"
          ? { ...closed(known), reminded: hook.reminded }
          : { ...working.turn, prolonged: prolonged + 1, reminded: hook.reminded || reminded };
      // A subagent in the background can still be asking.
      const calls = known.calls.filter(({ subagent, askedAt }) => subagent && askedAt !== undefined);
      return { ...working, turn, calls, approvals: [] };
    }
    case "halt":
      if (cause === undefined || trouble?.state === "limited") return halted;
      return { ...halted, trouble: { state: "failed", reason: cause, source: "hook" } };
    case "limit":
      return limited(halted, "hook", at, cause ?? "a rate limit", hook.resetAt);
    case "end":
      return ended(known, { state: "ended", reason: null, source: "hook" });
  }
}

function troubleOnScreen(known: Observed, { at, state, detail, resetAt, retrying }: Look): Observed {
  const { trouble, limit } = known;
  const reason = detail ?? "its screen does not say why";
  if (state === "failed" || retrying) return { ...known, trouble: { state, reason, source: "screen" } };
  if (state === "limited") return limited(known, "screen", at, reason, resetAt);
  if (state === "unknown" || (state === "working" && trouble?.state === "stuck")) return known;
  if (state === "working" || trouble?.state === "stuck") return { ...known, trouble: undefined };
  // A banner can go before its time is up, and not every screen shows what a hook has reported.
  const lasts = trouble && (trouble.source === "hook" || (trouble.state === "limited" && limit?.resetAt !== undefined));
  return lasts || state === "waiting" ? known : { ...known, trouble: undefined, limit: undefined };
}

function afterLook(before: Observed, look: Look): Observed {
  const { kind, at, state, detail, dialog } = look;
  // Most hosts have no hook for an answer.
  const known = answered(before, (askedAt) => state !== "waiting" && state !== "unknown" && askedAt < at);
  if (at < (known.hookAt ?? 0)) return known;
  // No hook reports Esc, or some errors, so a look can end the turn.
  const over = state === "idle" || state === "failed" || (state === "limited" && !look.retrying);
  const turn = over ? closed(known) : known.turn;
  if (kind === "screen") {
    const unaided = state === known.screen?.state ? known.unaided : undefined;
    return { ...troubleOnScreen(known, look), turn, screen: { state, detail, dialog }, unaided };
  }
  return state === known.status
    ? known
    : { ...known, turn, calls: over ? [] : known.calls, status: state, screen: undefined };
}

function ended(known: Observed, end: Standing): Observed {
  const { hookAt, turn, unaided } = known;
  const cutShort = known.cutShort || turn.open || known.trouble ? true : undefined;
  return { ...unobserved, hookAt, turn: closed(known), end, cutShort, unaided: known.end && unaided };
}

export function reduce(known: Observed, seen: Observation): Observed {
  if (seen.kind === "exit") {
    const { ending } = seen;
    if (ending) return ended(known, { state: ending.clean ? "ended" : "dead", reason: ending.why, source: "watchdog" });
    return known.end ? known : ended(known, { state: "dead", reason: "its process has gone", source: "process" });
  }
  if (seen.kind === "unaided") return { ...known, unaided: seen.news };
  if (known.end) {
    // A host need not wait for its last hook.
    const late = seen.kind === "hook" && seen.step === "end" && known.end.source === "process";
    return late ? afterHook(known, seen) : known;
  }
  switch (seen.kind) {
    case "hook":
      return afterHook(known, seen);
    case "status":
    case "screen":
      return afterLook(known, seen);
    case "stuck":
      if (seen.why) return { ...known, trouble: { state: "stuck", reason: seen.why, source: "watchdog" } };
      return known.trouble?.state === "stuck" ? { ...known, trouble: undefined } : known;
    case "retry":
      return { ...retried(known, seen.at), screen: undefined };
    case "answer":
      return { ...answered(known, (askedAt) => askedAt === seen.askedAt), screen: undefined };
    case "conversation":
      return { ...known, offScreen: !seen.onScreen };
    case "unhooked":
      return { ...unobserved, offScreen: known.offScreen };
  }
}

export function isAsking({ calls, approvals }: Observed): boolean {
  return approvals.length > 0 || calls.some(({ askedAt }) => askedAt !== undefined);
}

export function limitIsUp({ trouble, limit }: Observed, now: number): boolean {
  return trouble?.state === "limited" && limit !== undefined && now >= limit.retryAt;
}

export function standingOf(wanted: Wanted, known: Observed, now: number): Standing {
  const { end, turn, status, screen, trouble } = known;
  const is = (state: AgentState, source: Source, reason: string | null = null) => ({ state, reason, source });
  if (end && wanted === "stopped") return is("ended", "watchdog", "it was stopped");
  if (end && wanted === "down") return is("ended", "watchdog", "it was taken down");
  if (end) return wanted === "restarted" ? is("dead", "watchdog", beingRestarted) : end;
  const asked = known.calls.find(({ askedAt }) => askedAt !== undefined);
  if (asked) return is("waiting", "hook", `to approve ${asked.tool}${asked.input ? `: ${asked.input}` : ""}`);
  if (screen?.state === "waiting") return is("waiting", "screen", screen.detail ?? "a prompt");
  if (isAsking(known)) return is("waiting", "hook", "an approval or a question");
  if (status === "waiting") return is("waiting", "status", "a prompt");
  if (trouble && limitIsUp(known, now) && screen?.state !== "limited")
    return is("idle", trouble.source, "its limit may have reset");
  if (trouble) return trouble;
  if (turn.open) return is("working", "hook");
  if (screen?.state === "working" || screen?.state === "idle") return is(screen.state, "screen");
  if (known.hookAt !== undefined) return is("idle", status ? "status" : "hook");
  return is("unknown", "screen", "no hook tells of it, and its screen is not understood");
}
