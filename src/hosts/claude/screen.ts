import { hasFlag } from "../../process/flags.ts";
import { readEnviron } from "../../process/read.ts";
import type { Process } from "../../process/source.ts";
import { uuid } from "../process-profile.ts";
import { dialogIn, findAtBottom, lastEntry, promptHolding, prose, rule, unknown } from "../screen-parts.ts";
import type { OwnStatus, Reading, ScreenProfile } from "../screen-profile.ts";
import { onlyShows } from "../screen-profile.ts";
import { readStatusFile } from "./status.ts";

const entry = /^[^\s\w─]\s/;
const spinner = /^[·✢✳✶✻✽*] [^…]+…/;
const retrying = /^[·✢✳✶✻✽*] .*retrying in|^\s*⎿.*retrying in .*attempt/i;
const turnSummary = /^✻ \S+ for \d/;
const limit =
  /^\s*[∷⎿●]\s+(API Error.*(\b[45]29\b|rate.?limit|overloaded)|You.ve (hit|reached) your .*limit|You.re out of .*usage|(Claude )?(usage|[\w-]+) limit reached|Credit balance is too low)/i;

function read(lines: string[]): Reading {
  const bottom = findAtBottom(lines, (line) => rule.test(line));
  const top = lines.findLastIndex((line, at) => at < bottom - 1 && rule.test(line) && !rule.test(lines[at + 1] ?? ""));
  const boxed = top >= 0 && /^[❯>!](\s|$)/.test(lines[top + 1] ?? "");
  const dialog = dialogIn(boxed ? lines.slice(top) : lines);
  if (dialog || !boxed) return dialog ?? unknown;

  const typed = prose(lines.slice(top + 1, bottom)).replace(/^[❯>] ?/, "");
  const prompt = promptHolding(typed, /^Press up to edit queued messages$/);
  const above = lines.slice(0, top).filter((line) => !turnSummary.test(line));
  const last = lastEntry(above, entry);
  const retry = last.find((line) => retrying.test(line));
  if (retry) return { state: "limited", prompt, detail: prose([retry]).slice(2) };
  // The box shows while it works too, and the hint in the footer is sometimes left out.
  if (spinner.test(last[0] ?? "") || prose(lines.slice(bottom)).includes("esc to interrupt")) {
    return { state: "working", prompt };
  }
  const refusal = last.findIndex((line) => limit.test(line));
  if (refusal < 0) return { state: "idle", prompt };
  const words = last.slice(refusal, refusal + 2).filter((line) => !/^ {10}/.test(line));
  return { state: "limited", prompt, detail: prose(words).slice(2) };
}

const states: Record<string, OwnStatus["state"]> = { idle: "idle", busy: "working", waiting: "waiting" };

function statusOf({ pid, start }: Process): OwnStatus | undefined {
  const variables = readEnviron(pid);
  const file = readStatusFile(pid, variables && Object.fromEntries(variables));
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
