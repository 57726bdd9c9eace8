import { hasFlag } from "../../process/flags.ts";
import type { Process } from "../../process/source.ts";
import { uuid } from "../process-profile.ts";
import { dialogIn, findAtBottom, lastEntry, promptHolding, prose, retried, rule, unknown } from "../screen-parts.ts";
import type { OwnStatus, Reading, ScreenProfile } from "../screen-profile.ts";
import { onlyShows } from "../screen-profile.ts";
import { readStatusFile } from "./status.ts";

const entry = /^[^\s\w─]\s/;
const spinner = /^[·✢✳✶✻✽*] [^…]+…/;
const retrying = /^[·✢✳✶✻✽*] .*(retrying|will retry) in|^\s*⎿.*retrying in .*attempt/i;
const turnSummary = /^✻ \S+ for \d/;
const limit =
  /^\s*[∷⎿●]\s+(API Error.*(\b[45]29\b|rate.?limit|overloaded)|You.ve (hit|reached) your .*limit|You.re out of .*usage|(Claude )?(?!context )[\w-]+ limit reached|Credit balance is too low)/i;

/** Its own mark for an error. Under `●` these would be the model's words, and under a tool's call its output. */
const error = /^∷ .*(API Error|\/login)/;

/** Some errors hang from the prompt that they answer. */
const errorUnderPrompt = /^\s*⎿\s+(API Error|Context limit reached|.*Please run \/login)/;

/** What the empty prompt says after a turn has failed. */
const afterError = /^(Once fixed, send a message|Send a message to try again)$/;
const placeholder = new RegExp(`^Press up to edit queued messages$|${afterError.source}`);

/** The user's own status line can be of any height, but it is indented, unlike what a shell would print there. */
const statusLinesMax = 30;

function promptBottom(lines: string[]): number {
  const isRule = (line: string) => rule.test(line);
  const at = lines.findLastIndex(isRule);
  const footer = lines.slice(at + 1);
  const indented = footer.length <= statusLinesMax && footer.every((line) => /^( {2}|$)/.test(line));
  return indented ? at : findAtBottom(lines, isRule);
}

/** The words from that line on, with the line that they may wrap to, and without the hints at the right edge. */
function wordsAt(entry: string[], at: number): string {
  return prose(entry.slice(at, at + 2).filter((line) => !/^ {10}/.test(line))).slice(2);
}

function failureIn(entry: string[], typed: string): string | undefined {
  const answersPrompt = /^[❯>]/.test(entry[0] ?? "");
  const at = entry.findIndex((line) => error.test(line) || (answersPrompt && errorUnderPrompt.test(line)));
  if (at < 0) return afterError.test(typed) ? "an API error" : undefined;
  return /Request was aborted/.test(entry[at] as string) ? undefined : wordsAt(entry, at);
}

function read(lines: string[]): Reading {
  const bottom = promptBottom(lines);
  const top = lines.findLastIndex((line, at) => at < bottom - 1 && rule.test(line) && !rule.test(lines[at + 1] ?? ""));
  const boxed = top >= 0 && /^[❯>!](\s|$)/.test(lines[top + 1] ?? "");
  const dialog = dialogIn(boxed ? lines.slice(top) : lines);
  if (dialog || !boxed) return dialog ?? unknown;

  const typed = prose(lines.slice(top + 1, bottom)).replace(/^[❯>] ?/, "");
  const prompt = promptHolding(typed, placeholder);
  const above = lines.slice(0, top).filter((line) => !turnSummary.test(line));
  const last = lastEntry(above, entry);
  const retry = last.find((line) => retrying.test(line));
  if (retry) return retried(prose([retry]).slice(2), prompt);
  // The box shows while it works too, and the hint in the footer is sometimes left out.
  if (spinner.test(last[0] ?? "") || prose(lines.slice(bottom)).includes("esc to interrupt")) {
    return { state: "working", prompt };
  }
  const refusal = last.findIndex((line) => limit.test(line));
  if (refusal >= 0) return { state: "limited", prompt, detail: wordsAt(last, refusal) };
  const failure = failureIn(last, typed);
  return failure ? { state: "failed", prompt, detail: failure } : { state: "idle", prompt };
}

const states: Record<string, OwnStatus["state"]> = { idle: "idle", busy: "working", waiting: "waiting" };

function statusOf({ pid, start }: Process): OwnStatus | undefined {
  const file = readStatusFile(pid);
  if (!file || (/^\d+$/.test(String(file.procStart)) && Number(file.procStart) !== start)) return undefined;
  const { status, sessionId } = file;
  return { state: Object.hasOwn(states, status) ? states[status] : undefined, conversation: uuid(sessionId) };
}

export const claudeScreen: ScreenProfile = {
  read,
  noise: /^[·✢✳✶✻✽*] [^…\n]+…|^ *⎿\s+Tip:.*(\n {4,}\S.*)*|^ {30,}\S.*/gm,
  goodbye: /Resume this session with|^claude --resume \S+$/,
  ownStatus: ({ processes }) => processes.map(statusOf).findLast(Boolean) ?? {},
  untouchable: (args) =>
    /^(agents|attach)$/.test(args[0] ?? "") || hasFlag(args, "--cloud", "--environment") ? onlyShows : undefined,
  childVariables: /^(CLAUDECODE|CLAUDE_(PID|ENV_FILE|PROJECT_DIR|CODE_(ENTRYPOINT|CHILD_SESSION|MESSAGING_\w+)))$/,
  grammar: {
    switches: [
      ...["--dangerously-skip-permissions", "--allow-dangerously-skip-permissions", "--allow-account-switch"],
      ...["-c", "--continue", "--fork-session", "--verbose", "--ide", "--chrome", "--no-chrome", "--bare", "--brief"],
      ...["--restricted", "--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--tmux"],
      ...["--ax-screen-reader", "--exclude-dynamic-system-prompt-sections"],
    ],
    lists: [
      ...["--add-dir", "--allowedTools", "--allowed-tools", "--disallowedTools", "--disallowed-tools", "--tools"],
      ...["--mcp-config", "--betas", "--file", "--channels", "--dangerously-load-development-channels"],
    ],
    once: [
      ...["-c", "--continue", "-r", "--resume", "--session-id", "--fork-session", "--from-pr", "--teleport"],
      ...["-w", "--worktree", "--tmux"],
    ],
  },
  resume: (flags, conversation) => [...flags, "--resume", conversation],
  prompt: (text) => ["--", text],
};
