import { hasFlag } from "../../process/flags.ts";
import { dialogIn, endedBy, findAtBottom, lastEntry, promptHolding, prose, rule, unknown } from "../screen-parts.ts";
import { onlyShows, type Reading, type ScreenProfile } from "../screen-profile.ts";

/** In the footer, after a spinner and what it is doing. */
const working = /^ [●○◎◉] \S|\besc (esc|again) /;

function read(screen: string[]): Reading {
  const lines = screen.map((line) => (line.endsWith("┃") ? line.slice(0, -1).trimEnd() : line));
  const bottom = findAtBottom(lines, (line) => rule.test(line));
  const top = lines.findLastIndex((line, at) => at < bottom - 1 && rule.test(line) && !rule.test(lines[at + 1] ?? ""));
  const boxed = top >= 0 && /^[❯!](\s|$)/.test(lines[top + 1] ?? "");
  const dialog = dialogIn(boxed ? lines.slice(top) : lines);
  if (dialog) return dialog;
  const asks = bottom === lines.length - 1 && /esc cancel$/.test(prose(lines.slice(-3)));
  if (!boxed) return asks ? { state: "waiting", detail: "a question" } : unknown;

  const prompt = promptHolding(prose(lines.slice(top + 1, bottom)).replace(/^❯ ?/, ""));
  if (lines.slice(bottom).some((line) => working.test(line))) return { state: "working", prompt };
  const last = lastEntry(lines.slice(0, top), /^ [●❯$✗] /);
  // A tool that has failed has the same mark, but the model's answer or a note of the refusal follows it.
  const error = last[0]?.startsWith(" ✗ ") && prose(last.slice(0, Math.max(1, last.indexOf("")))).slice(2);
  return error && /AI model|No response|HTTP \d|rate limit|quota|authenticat/i.test(error)
    ? endedBy(error, prompt)
    : { state: "idle", prompt };
}

export const copilotScreen: ScreenProfile = {
  read,
  noise: /^ [●○◎◉] .*\besc (esc|again) .*/gm,
  goodbye: /Resume +copilot --resume=/,
  untouchable: (args) => (hasFlag(args, "--connect") ? onlyShows : undefined),
  childVariables: /^COPILOT_(CLI(_BINARY_VERSION|_RESOLVED_DIST_DIR)?|LOADER_PID|(HOOK|PROJECT)_DIR)$/,
  grammar: {
    switches: [
      ...["--allow-all", "--allow-all-tools", "--allow-all-paths", "--allow-all-urls", "--yolo", "--continue"],
      ...["--autopilot", "--plan", "--fleet", "--experimental", "--no-experimental", "--banner", "--screen-reader"],
      ...["--plain-diff", "--disallow-temp-dir", "--disable-builtin-mcps", "--enable-all-github-mcp-tools"],
      ...["--allow-all-mcp-server-instructions", "--assisted-approval", "--disable-client-telemetry", "--remote"],
      ...["--remote-export", "--no-remote", "--no-remote-export", "--no-custom-instructions", "--no-auto-update"],
      ...["--no-ask-user", "--no-color", "--no-bash-env", "--no-mouse"],
    ],
    lists: [
      ...["--allow-tool", "--deny-tool", "--available-tools", "--excluded-tools", "--secret-env-vars"],
      ...["--allow-url", "--deny-url"],
    ],
    once: [
      "-i",
      "--interactive",
      "-r",
      "--resume",
      "--continue",
      "--session-id",
      "-n",
      "--name",
      "--fleet",
      "--worktree",
    ],
  },
  resume: (flags, conversation) => [...flags, `--resume=${conversation}`],
  prompt: (text) => [`--interactive=${text}`],
};
