import {
  dialogIn,
  endedBy,
  findAtBottom,
  lastEntry,
  promptHolding,
  prose,
  retried,
  rule,
  unknown,
} from "../screen-parts.ts";
import type { OwnStatus, Reading, ScreenProfile } from "../screen-profile.ts";
import { switches } from "./process.ts";

const entry = /^ {2}[>◆●✓✕?] /;

/** Without its scroll bar, and the characters of no width that follow its marks and stand for its cursor. */
export function plainLines(lines: string[]): string[] {
  return lines.map((line) => line.replace(/█$|\ufe0e|\u200b/g, "").trimEnd());
}

function read(shown: string[]): Reading {
  const lines = plainLines(shown);
  const bottom = findAtBottom(lines, (line) => rule.test(line));
  const top = lines.findLastIndex((line, at) => at < bottom && /^[>*!]( |$)/.test(line)) - 1;
  // What a shell prints under it starts at the left edge.
  const boxed = rule.test(lines[top] ?? "") && lines.slice(bottom + 1).every((line) => /^([ ─]|$)/.test(line));
  const dialog = dialogIn(boxed ? lines.slice(top) : lines);
  if (dialog || !boxed) return dialog ?? unknown;

  const typed = prose(lines.slice(top + 1, bottom)).replace(/^[>*] ?/, "");
  const prompt = promptHolding(typed, /^Type your message or @path\S*$/);
  const last = lastEntry(lines.slice(0, top), entry);
  const words = prose(last.slice(0, Math.max(1, last.indexOf("")))).slice(2);
  const failed = words.startsWith("[API Error") && last[0]?.startsWith("  ✕");
  const busy = /Enter to steer/.test(prose(lines.slice(bottom))) || prose(last).endsWith("esc to cancel)");
  if (busy) return failed && /Retrying in/.test(prose(last)) ? retried(words, prompt) : { state: "working", prompt };
  return failed ? endedBy(words.replace(/ \(Press Ctrl\+Y.*/, ""), prompt) : { state: "idle", prompt };
}

const titles: Record<string, OwnStatus["state"]> = { "✳": "waiting", "◐": "working" };

export const qwenScreen: ScreenProfile = {
  read,
  // The words beside the spinner take turns.
  noise: /^.*esc to cancel\).*/gm,
  goodbye: /To continue this session, run|^qwen --resume \S+$/,
  ownStatus: ({ title }) => ({ state: titles[title.charAt(0)] }),
  childVariables:
    /^QWEN_(CODE|PROJECT_DIR|CODE_(CLI|NO_RELAUNCH|LAUNCHER_PID|STARTUP_VERSION|PROJECT_DIR|(AGENT|PROMPT)_ID|MODEL(_IDENTITY)?|(MESSAGING|MANAGED_NPM|PRIVATE)_\w+))$/,
  grammar: {
    switches,
    lists: [
      ...["--fallback-model", "--allowed-mcp-server-names", "--allowed-tools", "-e", "--extensions", "--add-dir"],
      ...["--include-directories", "--core-tools", "--exclude-tools", "--disabled-slash-commands"],
    ],
    once: [
      ...["-i", "--prompt-interactive", "-c", "--continue", "-r", "--resume", "--session-id", "--fork-session"],
      "--worktree",
    ],
  },
  resume: (flags, conversation) => [...flags, "--resume", conversation],
  prompt: (text) => [`--prompt-interactive=${text}`],
};
