import {
  dialogIn,
  endedBy,
  findAtBottom,
  promptHolding,
  prose,
  retried,
  spinnerLine,
  tail,
  unknown,
} from "../screen-parts.ts";
import type { Reading, ScreenProfile } from "../screen-profile.ts";

/** The prompt's upper border and queued messages stand between the status and the prompt. */
const statusLinesMax = 4;

/** A permission request or a question, with its choices. */
const dialogLinesMax = 12;

function read(lines: string[]): Reading {
  const at = findAtBottom(lines, (line) => /^\s*│ [❯>]( |$)/.test(line));
  const under = at < 0 ? tail(lines, dialogLinesMax) : lines.slice(at + 1);
  const footer = prose(under);
  if (under.some((line) => /^\s*┃\s+\w+\s+\([●○]\) /.test(line)) || /:select\b|No, reject/.test(footer)) {
    return { state: "waiting", detail: "a permission prompt or a question" };
  }
  const dialog = dialogIn(under);
  if (dialog || at < 0) return dialog ?? unknown;

  const end = lines.findIndex((line, index) => index > at && /^\s*╰/.test(line));
  const prompt = promptHolding(prose(lines.slice(at, Math.max(end, at + 1))).replace(/^[❯>] ?/, ""));
  const above = tail(lines.slice(0, at), statusLinesMax);
  const status = above.findLast((line) => line.includes("[stop]") || spinnerLine.test(line));
  if (status && /retrying/i.test(status)) return retried(prose([status]), prompt);
  if (status || /(Esc|Ctrl\+c):cancel/.test(footer)) return { state: "working", prompt };
  // Each turn ends in one such line, so an answer that has these words is followed by another.
  const outcome = above.findLast((line) => /^\s*(Turn (failed( in \S.*)?:|cancelled)|Worked for \d)/.test(line));
  return outcome?.trim().startsWith("Turn failed") ? endedBy(prose([outcome]), prompt) : { state: "idle", prompt };
}

export const grokScreen: ScreenProfile = {
  read,
  goodbye: /grok --resume \S+$/,
  ownStatus: ({ title }) => ({ state: title.includes("Action Required") ? "waiting" : undefined }),
  grammar: {
    switches: ["--always-approve", "--yolo", "-c", "--continue", "--no-auto-update", "--no-alt-screen"],
    once: ["-c", "--continue", "-r", "--resume", "-s", "--session-id", "-w", "--worktree"],
  },
  resume: (flags, conversation) => [...flags, "--resume", conversation],
  prompt: (text) => ["--", text],
};
