/** Types into an agent's prompt. */

import { liveness, pidOf } from "../../process/identity.ts";
import { readProcess } from "../../process/read.ts";
import { elapsedMs, pause, wallMs } from "../../time.ts";
import type { Kind } from "../agents/kinds.ts";
import { hasTerminal } from "../agents/occupant.ts";
import { personAt } from "../evidence.ts";
import type { PaneRecord } from "../record.ts";
import { withoutHints } from "../screen/hints.ts";
import { paste, press } from "../tmux/control.ts";
import type { CapturedPane } from "../tmux/listing.ts";
import { captureStyled, observeOne, screenLines } from "../tmux/observe.ts";

/** Codex and Gemini take an Enter that closely follows other keys for part of a paste. */
const enterDelayMs = 400;

/** A busy host reads a paste and a later Enter in one go, so the delay counts from when it shows the text. */
const echoMsMax = 5000;
const echoLookMs = 50;

/** An Enter that was taken for a line break all the same would leave a draft, which blocks every later line. */
const entersMax = 3;

/** A terminal in line mode drops what is beyond 4 KiB. */
const lineBytesMax = 4000;

/** Drops the suggestions from these panes' prompts, which plain text cannot tell from a draft. */
export async function dropHints(panes: CapturedPane[]): Promise<void> {
  const screens = await captureStyled(panes).catch(() => []);
  for (const [index, styled] of screens.entries()) {
    (panes[index] as CapturedPane).lines = screenLines(withoutHints(styled));
  }
}

/** The pane as it is now, as a check would see it. */
export async function lookAgain(record: PaneRecord, kind: Kind): Promise<CapturedPane | undefined> {
  const pane = await observeOne(record);
  if (pane && kind.read(pane.lines).prompt === "draft") await dropHints([pane]);
  return pane;
}

/** One line with no key in it: a control character in a task must not act as one. */
function typable(text: string): string {
  const bytes = new TextEncoder().encode(text.replace(/\p{Cc}+/gu, " "));
  return new TextDecoder().decode(bytes.subarray(0, lineBytesMax), { stream: true });
}

/** The pane, if keys would reach its agent. */
async function reachable(record: PaneRecord, kind: Kind): Promise<CapturedPane | undefined> {
  const pane = await lookAgain(record, kind);
  const own = record.agent?.processes[0];
  const found = liveness(own) === "alive" ? readProcess(pidOf(own)) : undefined;
  return pane && !pane.exit && !pane.inMode && found?.state === "running" && hasTerminal(found) ? pane : undefined;
}

/** Sends `text` if the prompt is empty at this very moment. Gives whether it did. */
export async function typeLine(record: PaneRecord, kind: Kind, text: string): Promise<boolean> {
  const before = await reachable(record, kind);
  if (!before || personAt(before, wallMs(), 0)) return false;
  const { state, prompt } = kind.read(before.lines);
  // Enter interrupts some hosts while they work.
  if (prompt !== "empty" || state === "working") return false;
  // If a dialog has opened meanwhile, Enter would choose for the user. If they have typed, it would send their words.
  const undisturbedAfter = async (delayMs: number) => {
    await pause(delayMs);
    const pane = await reachable(record, kind);
    if (!pane || pane.keyAt > before.keyAt) return undefined;
    const reading = kind.read(pane.lines);
    return reading.state === "waiting" ? undefined : { ...reading, moved: pane.cursor.x !== before.cursor.x };
  };
  await paste(record.pane, typable(text), { bracketed: true });
  for (const deadline = elapsedMs() + echoMsMax; elapsedMs() < deadline; ) {
    const seen = await undisturbedAfter(echoLookMs);
    if (!seen) return false;
    if (seen.prompt === "draft" || seen.moved) break;
  }
  if (!(await undisturbedAfter(enterDelayMs))) return false;
  await press(record.pane, "enter");
  // With no profile, a line that was sent looks like a draft, and a further Enter would answer the next question.
  for (let enters = 1; kind.profile && enters < entersMax; enters++) {
    const seen = await undisturbedAfter(enterDelayMs * 2 ** enters);
    if ((seen?.state !== "idle" && seen?.state !== "failed") || seen.prompt !== "draft") break;
    await press(record.pane, "enter");
  }
  return true;
}
