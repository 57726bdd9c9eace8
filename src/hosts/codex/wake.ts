import { BelayError } from "../../errors.ts";
import { liveness, pidOf } from "../../process/identity.ts";
import { readExecutable } from "../../process/read.ts";
import { tailOf } from "../../runtime/long-file.ts";
import type { HostSession, Waker } from "../wake-profile.ts";
import { isOnScreen } from "./on-screen.ts";

/** `codex queue` takes a second or two. */
const queueMsMax = 30_000;

/** Enough for the last few entries of its transcript. */
const tailBytes = 256 * 1024;

/** The session's own program knows its queue, and need not be on PATH. */
function program(owner: string | null): string {
  const path = liveness(owner) === "alive" ? readExecutable(pidOf(owner)) : undefined;
  return path && /\/codex[\w-]*$/.test(path) ? path : "codex";
}

function turnEvents({ transcript }: HostSession): string[] {
  return (
    tailOf(transcript, tailBytes).match(/(?<="payload":\{"type":")(task_started|task_complete|turn_aborted)/g) ?? []
  );
}

export const codexWaker: Waker = {
  startMs: 12_000,
  isOnScreen,

  async wake({ id, owner }, text, cancelSignal) {
    const { runWithin } = await import("../../process/run-within.ts");
    const options = { stdin: "ignore", reject: false, timeout: queueMsMax, cancelSignal } as const;
    const args = ["queue", "--thread", id, "--message", text];
    const { failed, stderr, code } = await runWithin(program(owner), args, options);
    // execa's own message would copy the mail into the log.
    if (!failed) return;
    throw new BelayError(`codex queue failed: ${stderr || code || "it gave no reason"}`, {
      hint: "put a Codex that has the queue command on the agent's PATH, or do without: belay setup codex --mode turn",
    });
  },

  // Neither Esc nor an API error fires Stop.
  status: (session) =>
    (turnEvents(session).at(-1) ?? "task_started") === "task_started" ? undefined : { state: "idle" },

  // After Esc, the queue waits for the end of the person's next turn.
  holdsQueue: (session) => turnEvents(session).findLast((event) => event !== "task_started") === "turn_aborted",
};
