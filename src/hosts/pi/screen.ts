import { endedBy, findAtBottom, lastEntry, promptHolding, prose, retried, rule, unknown } from "../screen-parts.ts";
import type { Reading, ScreenProfile } from "../screen-profile.ts";

/** Its own words for a request that failed. The model's can start with "Error:" too. */
const failure = /^ Error: (\d{3}\b|Retry failed after|Connection error|Request timed out)/;

/** The prompt is whatever stands between two rules. A menu takes its place there, and the upper rule says what it does. */
function read(lines: string[]): Reading {
  const bottom = findAtBottom(lines, (line) => rule.test(line));
  const top = lines.findLastIndex(
    (line, at) => at < bottom - 1 && /^──[─ ]/.test(line) && !rule.test(lines[at + 1] ?? ""),
  );
  const footer = prose(lines.slice(bottom + 1));
  // As it quits it leaves all this on the screen, so only its own footer may come last.
  if (top < 0 || !/(%|\?)\/[\d.]+[kM]?\b/.test(footer) || /To resume this session/.test(footer)) return unknown;
  const typed = prose(lines.slice(top + 1, bottom));
  if (/\b(esc|escape)(\/ctrl\+c)? (to )?cancel\b/i.test(typed))
    return { state: "waiting", detail: "a menu or a question" };

  const prompt = promptHolding(typed);
  // In a pane that has just been narrowed, the rule takes two lines.
  const edge = lines[top - 1]?.startsWith("──") ? top - 1 : top;
  const above = lines.slice(0, lines.slice(0, edge).findLastIndex(Boolean) + 1);
  const paragraph = lastEntry(above, /^$/).slice(1);
  const error = failure.test(paragraph[0] ?? "") ? prose(paragraph) : undefined;
  const doing = /^── [\u2801-\u28ff] (\w+)/.exec(lines[edge] as string)?.[1];
  if (doing === "Retrying") return retried(error ?? "it is retrying", prompt);
  if (doing) return { state: "working", prompt };
  return error ? endedBy(error, prompt) : { state: "idle", prompt };
}

export const piScreen: ScreenProfile = {
  read,
  goodbye: /To resume this session:|^pi .*--session \S+$/,
  childVariables: /^(AI_AGENT|PI_(CODING_AGENT|SESSION_FILE|PROVIDER|MODEL|REASONING_LEVEL))$/,
  grammar: {
    switches: [
      ...["-c", "--continue", "-r", "--resume", "--no-session", "--verbose", "--offline", "--no-mcp", "--no-themes"],
      ...["-a", "--approve", "-na", "--no-approve", "-nt", "--no-tools", "-nbt", "--no-builtin-tools"],
      ...["-ne", "--no-extensions", "-ns", "--no-skills", "-np", "--no-prompt-templates", "-nc", "--no-context-files"],
    ],
    once: ["-c", "--continue", "-r", "--resume", "--session", "--session-id", "--fork"],
  },
  resume: (flags, conversation) => [...flags, "--session", conversation],
  prompt: (text) => ["--", text],
};
