import { findAtBottom, limitWords, promptHolding, prose, retried, rule, tail, unknown } from "../screen-parts.ts";
import type { Reading, ScreenProfile } from "../screen-profile.ts";

/** A sign for its state, or a profile's name, comes before the arrow. */
const promptLine = /^\s*(?:(\S+) )?❯(?: (.*))?$/;
const hint = /Enter to interrupt|^msg=\w+ · |^type to redirect this turn/;

/** Its sign was a staff of Asclepius at first, and is a caduceus now. */
const statusBar = /^\s*[⚕☤] (?!❯)/;

/** The status bar of a gateway's client ends in the conversation's id. */
const conversationBar = /^\s*☤ .* │ (local-[\da-f]{64}|\d{8}_\d{6}_[\da-f]{6,})$/;

/** These take the keys, while the prompt under them looks idle. */
const panel = /^\s*╭.*\b(Model Picker|Command Palette)/i;

const turnError = /^\s*❌ (Non-retryable (client )?error|API (call )?failed after|Max retries)/;

/** The status bar and a spinner stand between the last output and the prompt. */
const noticeLinesMax = 4;

function read(lines: string[]): Reading {
  const at = findAtBottom(lines, (line) => promptLine.test(line));
  const below = lines.slice(at + 1).filter((line) => !statusBar.test(line));
  const under = below.filter((line) => !rule.test(line));
  const match = promptLine.exec(lines[at] ?? "");
  // Only a ruled prompt can run on to further lines. Under any other, text means that it is an old one.
  if (!match || (prose(under) !== "" && !rule.test(below.at(-1) ?? ""))) return unknown;
  const [, sign = "", text = ""] = match;
  if (/^(⚠|🔐|🔑)/u.test(sign)) return { state: "waiting", detail: "an approval" };
  if (/^[?✎]/.test(sign)) return { state: "waiting", detail: "a question" };

  if (lines.some((line) => panel.test(line))) return { state: "waiting", detail: "a menu" };
  const prompt = promptHolding(prose([text, ...under]), hint);
  const working = sign !== "" && !/^[\w.-]+$/.test(sign);
  const above = lines.slice(0, at).filter((line) => !rule.test(line));
  const recent = tail(above, noticeLinesMax);
  const notice = recent.findLast(
    (line) => /^\s*[⚠⏱⏳❌]/.test(line) && (limitWords.test(line) || (working && /retrying in/i.test(line))),
  );
  if (working) return notice ? retried(prose([notice]), prompt) : { state: "working", prompt };
  if (notice) return { state: "limited", prompt, detail: prose([notice]) };
  // An answer is in a box, and what is above its lower edge is the model's.
  const last = recent.findLast((line) => turnError.test(line) || /^\s*╰/.test(line)) ?? "";
  return turnError.test(last) ? { state: "failed", prompt, detail: prose([last]) } : { state: "idle", prompt };
}

export const hermesScreen: ScreenProfile = {
  read,
  // Its spinner is a face and a verb, followed by a clock.
  noise: /^.*(\.{3}|…) +\(\s*[\d.hms ]+\)$/gm,
  goodbye: /Resume this session with|hermes --resume \S+$|^Goodbye|^Messages: +\d/,
  // Where a gateway runs its turns, no hook comes from the pane's process.
  ownStatus: ({ lines = [] }) => ({ conversation: conversationBar.exec(tail(lines, 1)[0] ?? "")?.[1] }),
  grammar: {
    switches: [
      ...["--yolo", "-v", "--verbose", "-Q", "--quiet", "--checkpoints", "--pass-session-id", "-w", "--worktree"],
      ...["--accept-hooks", "--ignore-user-config", "--ignore-rules", "--safe-mode", "--tui", "--cli", "--dev"],
      ...["--no-restore-cwd", "--create-if-missing"],
    ],
    once: [
      ...["-c", "--continue", "--create-if-missing", "-r", "--resume", "-w", "--worktree", "--in"],
      ...["-q", "--query", "--query-file", "--image"],
    ],
  },
  resume: (flags, conversation) => ["chat", "--resume", conversation, ...flags],
  fresh: (flags) => ["chat", ...flags],
  // With `--query`, older versions would answer once and exit.
  prompt: () => undefined,
  notes: async (session, environment) => (await import("./notes.ts")).hermesNotes(session, environment),
};
