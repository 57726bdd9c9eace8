import { hasFlag } from "../../process/flags.ts";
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
  tail,
  unknown,
} from "../screen-parts.ts";
import type { Reading, ScreenProfile } from "../screen-profile.ts";

const entry = /^[•◦■›▸✔⚠] /;
const status = /^[•◦] .*\(\d[\dhms ]* • esc to/;

/** The same mark also stands before an interruption, and before a slash command's complaint. */
const turnError =
  /^■ (\{|unexpected status|exceeded retry limit|stream disconnected|connection failed|error (sending|while|running remote)|request timed out|your access token|codex ran out of room|we.re currently experiencing|selected model is at capacity)/i;

/** Queued messages and a retry's cause stand between the status and the prompt. */
const statusLinesMax = 8;

function read(lines: string[]): Reading {
  const at = findAtBottom(lines, (line) => /^›( |$)/.test(line));
  const footed = /for shortcuts|context left/.test(prose(lines.slice(at + 1)));
  const composing = at >= 0 && (rule.test(lines[at - 1] ?? "") || footed);
  const dialog = dialogIn(composing ? lines.slice(at) : lines);
  if (dialog || !composing) return dialog ?? unknown;

  const ruled = lines.findIndex((line, index) => index > at && rule.test(line));
  const end = ruled < 0 ? lines.indexOf("", at) : ruled;
  const typed = prose(lines.slice(at, end < 0 ? at + 1 : end)).replace(/^› ?/, "");
  const prompt = promptHolding(typed, /^Ask Codex to do anything$/);
  const above = lines.slice(0, at).filter((line) => !rule.test(line));
  const busy = tail(above, statusLinesMax).findLast((line) => status.test(line));
  if (busy?.includes("Reconnecting")) return retried(busy.slice(2), prompt);
  if (busy) return { state: "working", prompt };
  const last = prose(lastEntry(above, entry));
  if (turnError.test(last) || (last.startsWith("■") && limitWords.test(last))) return endedBy(last.slice(2), prompt);
  return { state: "idle", prompt };
}

export const codexScreen: ScreenProfile = {
  read,
  goodbye: /To continue this session|^\s*codex resume \S+$|^Token usage: /,
  ownStatus: ({ title }) => ({
    state: /^\[.{1,3}\] Action Required/.test(title)
      ? "waiting"
      : /^[\u2801-\u28ff]/.test(title)
        ? "working"
        : undefined,
  }),
  untouchable: (args) =>
    hasFlag(args, "--no-daemon") ? undefined : "its session runs in Codex's shared daemon; start it with --no-daemon",
  childVariables: /^CODEX_(SANDBOX\w*|CI)$/,
  grammar: {
    switches: [
      ...["--no-daemon", "--no-alt-screen", "--search", "--oss", "--strict-config", "--full-auto", "--yolo"],
      ...["--approve-for-me", "--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust"],
      ...["--last", "--all", "--include-non-interactive", "--worktree", "--cloud"],
    ],
    lists: ["-i", "--image"],
    once: ["--last", "--all", "--include-non-interactive", "--worktree", "-i", "--image"],
  },
  start: (args) => (hasFlag(args, "--no-daemon") ? args : ["--no-daemon", ...args]),
  needsFirstPrompt: true,
  resume: (flags, conversation) => [...flags, "resume", conversation],
  prompt: (text) => ["--", text],
};
