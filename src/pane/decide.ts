/** What a pane's evidence means, and what to do about it. Pure: clocks, tmux and stores stay outside. */
import type { Standing } from "../agents/reduce.ts";
import type { OwnStatus, Reading } from "../hosts/screen-profile.ts";
import { plural } from "../text/table.ts";
import type { Ending } from "./screen/ending.ts";

/** A moving spinner shows that the program is alive, and a model can think for minutes. */
const spinnerFactor = 3;

/** A build or a test run can be silent for most of an hour. */
const toolFactor = 15;

/** An agent that needs more restarts than this in the window has a fault that restarting does not mend. */
export const restartsMax = 3;
export const restartWindowMs = 3_600_000;

export const statuses = [
  "OK",
  "IDLE",
  "WAITING",
  "LIMITED",
  "STALE",
  "STUCK",
  "DEAD",
  "RESTARTING",
  "ESCALATED",
] as const;
export type Status = (typeof statuses)[number];

export interface Running {
  is: "running";
  reading: Reading;
  /** By its title or status file. */
  hostSays?: OwnStatus["state"];
  /** By its record: whether its hooks have a turn or an approval open, and the limit or failure that holds it up. */
  hooksSay?: "working" | "waiting";
  trouble?: Pick<Standing, "state" | "reason">;
  toolRunning: boolean;
  /** It does not have the terminal, as after Ctrl-Z. */
  suspended: boolean;
  /** Counted checks since anything changed, and since anything but a spinner or clock did. */
  frozen: number;
  quiet: number;
  /** Unread mail that nothing else will wake it for, or why that must wait. */
  mail?: "new" | "woken" | { held: string };
  /** Only for a limit that has stated its end. `outlasted`: the agent was asked to go on then, in vain. */
  limit?: { isUp: boolean; outlasted: boolean };
  /** It has yet to be told that it was restarted. */
  owedNotice: boolean;
}

export type Content = Running | { is: "gone"; ending: Ending } | { is: "vanished" } | { is: "bystander"; what: string };

export interface Evidence {
  content: Content;
  /** Why it may never be restarted or typed into. */
  refusal?: string;
  /** Why the pane must be left alone for now. */
  inUse?: string;
  /** How long ago each of its recent restarts was. */
  restartAgesMs: number[];
}

export interface Patience {
  intervalMs: number;
  stuckCycles: number;
}

export interface Verdict {
  status: Status;
  reason: string;
  action?: "restart" | "wake" | "go-on" | "notice";
  /** The people are told once for as long as this stays the same. */
  news?: string;
}

function restartOrNot(status: "STUCK" | "DEAD", why: string, evidence: Evidence, { intervalMs }: Patience): Verdict {
  const held = evidence.refusal ?? evidence.inUse;
  if (held) return { status, reason: `${why}; not restarted: ${held}`, news: status };
  const recent = evidence.restartAgesMs.filter((age) => age < restartWindowMs);
  if (recent.length >= restartsMax) {
    const reason = `${why}; ${recent.length} restarts in the last hour have not helped`;
    return { status: "ESCALATED", reason, news: "ESCALATED" };
  }
  const waitMs = recent.length === 0 ? 0 : intervalMs * 2 ** (recent.length - 1) - Math.min(...recent);
  if (waitMs > 0) return { status, reason: `${why}; the next restart is due in ${Math.ceil(waitMs / 1000)}s` };
  return { status, reason: why, action: "restart" };
}

const promptHolds = { empty: undefined, draft: "there is text in its prompt" };

function atPrompt({ reading, mail, owedNotice }: Running, { refusal, inUse }: Evidence): Verdict {
  const idle = (more: string, action?: Verdict["action"]): Verdict => ({
    status: "IDLE",
    reason: `at its prompt${more}`,
    ...(action && { action }),
  });
  const held = refusal ?? inUse ?? (reading.prompt ? promptHolds[reading.prompt] : "its prompt is not known");
  if (owedNotice && !held) return idle(", after a restart", "notice");
  if (!mail) return idle("");
  if (mail === "woken") return idle(", with unread mail that it has been woken for");
  const barred = mail === "new" ? held : mail.held;
  return barred ? idle(`, with unread mail; not woken: ${barred}`) : idle(", with unread mail", "wake");
}

/** For a pane that cannot be judged: never a restart, and word to the people when a restart would have been due. */
function inDoubt(doubt: string, { quiet }: Running, { stuckCycles }: Patience): Verdict {
  if (quiet === 0) return { status: "OK", reason: doubt };
  const reason = `${doubt}, and it has not changed for ${plural(quiet, "check")}; left alone`;
  return { status: "STALE", reason, ...(quiet >= stuckCycles && { news: "doubt" }) };
}

function atWork(content: Running, evidence: Evidence, patience: Patience): Verdict {
  const { frozen, quiet } = content;
  const { stuckCycles } = patience;
  if (quiet === 0) return { status: "OK", reason: "working" };
  if (content.toolRunning) {
    const reason = `a tool call has shown nothing new for ${plural(quiet, "check")}`;
    if (quiet < stuckCycles * toolFactor) return { status: "STALE", reason };
    return { status: "STUCK", reason: `${reason}; not restarted while it runs`, news: "tool" };
  }
  const why =
    frozen >= Math.min(quiet, stuckCycles)
      ? `frozen for ${plural(frozen, "check")}`
      : `only a spinner or clock has moved for ${plural(quiet, "check")}`;
  if (frozen < stuckCycles && quiet < stuckCycles * spinnerFactor) return { status: "STALE", reason: why };
  const inUse = evidence.inUse ?? promptHolds[content.reading.prompt ?? "empty"];
  return restartOrNot("STUCK", why, { ...evidence, inUse }, patience);
}

function whileRunning(content: Running, evidence: Evidence, patience: Patience): Verdict {
  const { reading, hostSays, hooksSay, trouble, limit } = content;
  if (content.suspended) return { status: "OK", reason: "suspended or in the background; left alone" };
  // No hook reports that a permission was granted, so their word counts only where the screen has none.
  if (
    reading.state === "waiting" ||
    hostSays === "waiting" ||
    (reading.state === "unknown" && hooksSay === "waiting")
  ) {
    const question = (reading.state === "waiting" && reading.detail) || "a prompt";
    return { status: "WAITING", reason: `waiting for a person: ${question}`, news: `WAITING ${question}` };
  }
  const { state, reason } = reading.state === "idle" && trouble ? trouble : { ...reading, reason: reading.detail };
  if (state === "failed") return { status: "WAITING", reason: `its last turn failed: ${reason}`, news: "failed" };
  if (state === "limited") {
    const free = reading.prompt === "empty" && !evidence.refusal && !evidence.inUse;
    if (limit?.isUp && free) return { status: "LIMITED", reason: "its limit has reset", action: "go-on" };
    const words = `${limit?.outlasted ? "still held up after its reset time" : "held up"}: ${reason ?? "a rate limit"}`;
    return { status: "LIMITED", reason: words, news: limit?.outlasted ? "outlasted" : "LIMITED" };
  }
  if (reading.state === "unknown") return inDoubt("its screen is not understood", content, patience);
  if (reading.state === "working") {
    if (hostSays === "idle") return inDoubt("its screen says working but its status says idle", content, patience);
    return atWork(content, evidence, patience);
  }
  // Esc fires no hook, so hooks alone cannot outweigh a prompt on the screen.
  if (hostSays !== "working") return atPrompt(content, evidence);
  if (hooksSay === "working") return atWork(content, evidence, patience);
  return inDoubt("its screen shows a prompt but its status says working", content, patience);
}

export function decide(evidence: Evidence, patience: Patience): Verdict {
  const { content } = evidence;
  switch (content.is) {
    case "running":
      return whileRunning(content, evidence, patience);
    case "bystander":
      return { status: "OK", reason: content.what };
    case "vanished":
      return { status: "DEAD", reason: "its pane is gone; not restarted", news: "vanished" };
    case "gone": {
      const { how, why } = content.ending;
      if (how === "crash") return restartOrNot("DEAD", why, evidence, patience);
      return how === "clean"
        ? { status: "OK", reason: why }
        : { status: "DEAD", reason: `${why}; not restarted`, news: "DEAD" };
    }
  }
}
