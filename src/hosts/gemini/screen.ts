import {
  dialogIn,
  endedBy,
  findAtBottom,
  lastEntry,
  limitWords,
  promptHolding,
  prose,
  retried,
  rule,
  spinnerLine,
  tail,
  unknown,
} from "../screen-parts.ts";
import type { OwnStatus, Reading, ScreenProfile } from "../screen-profile.ts";

/** A rule and a line of hints, each perhaps wrapped, stand between the spinner and the prompt. */
const statusLinesMax = 7;

function read(lines: string[]): Reading {
  const at = findAtBottom(lines, (line) => /^│? [>!*]( |$)/.test(line));
  // Without true colour the prompt has no border, only the rule over the hints and the footer under it.
  const framed = /^[▄╭]/.test(lines[at - 1] ?? "") || tail(lines.slice(0, at), 2).some((line) => rule.test(line));
  const end = lines.findIndex((line, index) => index > at && /^([▀╰─]|$| \S)/.test(line));
  // Earlier prompts are drawn like the live one, but have the conversation under them.
  const live = at >= 0 && framed && end >= 0 && !lines.slice(end).some((line) => /^[✦╭ℹ✕]/.test(line));
  const dialog = dialogIn(live ? lines.slice(at) : lines);
  if (dialog || !live) return dialog ?? unknown;

  const prompt = promptHolding(prose(lines.slice(at, end)).replace(/^[>*] ?/, ""), /^Type your message or @path\S*$/);
  const above = lines.slice(0, at).filter((line) => !line.startsWith("▄"));
  const busy = tail(above, statusLinesMax).findLast((line) => spinnerLine.test(line));
  if (busy && /Retrying in|Rate limit reached|Trying to reach/.test(busy)) {
    return retried(prose([busy.replace(/\(esc to.*/, "")]).slice(2), prompt);
  }
  if (busy) return { state: "working", prompt };
  const last = lastEntry(above, /^([✦✕╭]| > )/);
  const error = prose(last.slice(0, Math.max(1, last.indexOf(""))));
  // The same mark also stands before a slash command's complaint.
  const ended = error.startsWith("✕ [API Error") || (error.startsWith("✕") && limitWords.test(error));
  return ended ? endedBy(error.slice(2), prompt) : { state: "idle", prompt };
}

const titles: [RegExp, OwnStatus["state"]][] = [
  [/^✋/, "waiting"],
  [/^[✦⏲]/, "working"],
  [/^◇/, "idle"],
];

export const geminiScreen: ScreenProfile = {
  read,
  // The words beside the spinner take turns.
  noise: /^ *[\u2801-\u28ff] .*/gm,
  goodbye: /To resume this session|Agent powering down/,
  ownStatus: ({ title }) => ({ state: titles.find(([pattern]) => pattern.test(title))?.[1] }),
  childVariables: /^GEMINI_(CLI|CLI_NO_RELAUNCH|PROJECT_DIR|CWD)$/,
  grammar: {
    switches: [
      ...["-d", "--debug", "-s", "--sandbox", "-y", "--yolo", "--skip-trust", "--screen-reader", "--raw-output"],
      "--accept-raw-output-risk",
    ],
    lists: [
      ...["--policy", "--admin-policy", "--allowed-mcp-server-names", "--allowed-tools", "-e", "--extensions"],
      "--include-directories",
    ],
    once: ["-i", "--prompt-interactive", "-r", "--resume", "--session-id", "--session-file", "-w", "--worktree"],
  },
  resume: (flags, conversation) => [...flags, "--resume", conversation],
  resumed: /^✦/,
  // Given with `--resume`, it never shows in the conversation.
  prompt: (text, resuming) => (resuming ? undefined : [`--prompt-interactive=${text}`]),
};
