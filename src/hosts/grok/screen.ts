import {
  dialogIn,
  endedBy,
  findAtBottom,
  promptHolding,
  prose,
  retried,
  spinnerLine,
  tail,
  unframed,
  unknown,
} from "../screen-parts.ts";
import { onlyShows, type Reading, type ScreenProfile } from "../screen-profile.ts";

/** The prompt's upper border, queued messages and a count of monitors stand between the status and the prompt. */
const statusLinesMax = 5;

/** An error runs on for some lines more. */
const outcomeLinesMax = 10;

/** A permission request or a question, with its choices. */
const dialogLinesMax = 12;

const choice = /^\s*┃\s+\w+\s+\([●○]\) /;
const failure =
  /^\s*(Turn failed( in \S.*)?:|┃ +(Retry failed:|Authentication required|This conversation is too large))/;
const otherOutcome = /^\s*(Turn cancelled|Worked for \d)/;

/** What the last dialog says above its choices. */
function asked(lines: string[]): string | undefined {
  const framed = (line: string) => /^\s*┃/.test(line);
  const above = lines.slice(0, lines.findLastIndex(framed) + 1);
  const dialog = above.slice(above.findLastIndex((line) => !framed(line)) + 1);
  const end = dialog.findIndex((line) => choice.test(line));
  return unframed(dialog.slice(0, Math.max(0, end)).filter((line) => !line.includes("← → narrow scope"))) || undefined;
}

function read(shown: string[]): Reading {
  // Its scroll bar would make every blank line count.
  const lines = shown.map((line) => (line.endsWith("█") ? line.slice(0, -1).trimEnd() : line));
  const at = findAtBottom(lines, (line) => /^\s*│ [❯>]( |$)/.test(line));
  const under = at < 0 ? tail(lines, dialogLinesMax) : lines.slice(at + 1);
  const footer = prose(under);
  // Enter takes the first choice, which turns every check off for good. So no dialog may pass for a prompt.
  if (under.some((line) => choice.test(line)) || /:select\b|No, reject/.test(footer)) {
    return { state: "waiting", detail: "a permission prompt or a question", dialog: asked(lines) };
  }
  if (/Do you trust the contents .* No, quit/.test(footer)) return { state: "waiting", detail: "trust in this folder" };
  const dialog = dialogIn(under);
  if (dialog || at < 0) return dialog ?? unknown;

  const end = lines.findIndex((line, index) => index > at && /^\s*╰/.test(line));
  const typed = prose(lines.slice(at, Math.max(end, at + 1))).replace(/^[❯>] ?/, "");
  const prompt = promptHolding(footer.includes(":accept suggestion") ? "" : typed);
  const above = tail(lines.slice(0, at), outcomeLinesMax);
  const status = tail(above, statusLinesMax).findLast((line) => line.includes("[stop]") || spinnerLine.test(line));
  if (status && /retrying/i.test(status)) return retried(prose([status]), prompt);
  if (status || /(Esc|Ctrl\+c):cancel/.test(footer)) return { state: "working", prompt };
  // Each turn ends in one such line, so an answer that has these words is followed by another.
  const outcome = above.findLastIndex((line) => failure.test(line) || otherOutcome.test(line));
  const [first = "", ...rest] = outcome < 0 ? [] : above.slice(outcome);
  if (!failure.test(first)) return { state: "idle", prompt };
  return endedBy(prose([first, ...rest.filter((line) => line.includes("┃"))]), prompt);
}

export const grokScreen: ScreenProfile = {
  read,
  // The signs of its monitors turn for as long as they run.
  noise: /^ *\S(?= .*(\[✗\]|still running)( +█)?$)/gm,
  goodbye: /grok --resume \S+$/,
  ownStatus: ({ title }) => ({ state: title.includes("Action Required") ? "waiting" : undefined }),
  untouchable: ([first]) => (first === "dashboard" ? onlyShows : undefined),
  grammar: {
    switches: [
      ...["--always-approve", "--yolo", "-c", "--continue", "--fork-session", "--restore-code", "--verbatim"],
      ...["--debug", "--disable-web-search", "--fullscreen", "--minimal", "--oauth", "--leader", "--no-leader"],
      ...["--no-auto-update", "--no-alt-screen", "--no-plan", "--no-subagents"],
    ],
    once: [
      ...["-c", "--continue", "-r", "--resume", "-s", "--session-id", "--fork-session", "--restore-code"],
      ...["-w", "--worktree", "--worktree-ref", "--ref"],
    ],
  },
  resume: (flags, conversation) => [...flags, "--resume", conversation],
  prompt: (text) => ["--", text],
};
