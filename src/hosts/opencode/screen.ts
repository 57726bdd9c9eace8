import { endedBy, findAtBottom, promptHolding, prose, retried, tail, unframed, unknown } from "../screen-parts.ts";
import type { Reading, ScreenProfile } from "../screen-profile.ts";
import { onlyShows } from "../screen-profile.ts";
import { verb } from "./process.ts";

const barred = /^\s*┃/;

/** The line under each turn, which names the model. */
const signature = /^\s*▣/;

/** A permission request or a question, with its choices. */
const dialogLinesMax = 16;

/** The run of lines with a bar at their left that ends just before `end`. */
function blockBefore(lines: string[], end: number): string[] {
  return lines.slice(lines.findLastIndex((line, index) => index < end && !barred.test(line)) + 1, end);
}

/** A failed turn ends with its error in a block, and then the signature. Prompts and tools have such blocks too. */
function errorIn(conversation: string[]): string | undefined {
  const signed = conversation.findLastIndex(Boolean);
  const last = conversation[signed] ?? "";
  if (!signature.test(last) || last.endsWith("interrupted")) return undefined;
  const block = blockBefore(conversation, signed - 1);
  const before = conversation.slice(0, signed - 1 - block.length).findLast(Boolean);
  const isPrompt = before === undefined || signature.test(before);
  const words = prose(block);
  return isPrompt || /^[$#←→%⚙]/.test(words) ? undefined : words;
}

function read(lines: string[]): Reading {
  const edge = findAtBottom(lines, (line) => /^\s*╹▀/.test(line));
  if (edge < 0) {
    const last = tail(lines, dialogLinesMax);
    const question = last.find((line) => /^\s*┃\s+△ /.test(line));
    const asking = question || /enter (confirm|submit|toggle)|esc dismiss/.test(prose(last.slice(-4)));
    if (!question) return asking ? { state: "waiting", detail: "a question" } : unknown;
    const shown = last.slice(last.indexOf(question)).filter((line) => !/Allow once|enter confirm/.test(line));
    return { state: "waiting", detail: prose([question]).slice(2), dialog: unframed(shown).slice(2) };
  }
  // A menu floats over the conversation and takes the keys, while the prompt stays in view.
  if (lines.some((line) => /\S {8,}esc( {2}|$)/.test(line))) return { state: "waiting", detail: "a menu" };

  // A wide pane has a sidebar to the right of the prompt, and the prompt's last line names the model.
  const width = (lines[edge] as string).lastIndexOf("▀") + 1;
  const box = blockBefore(lines, edge);
  const typed = prose(box.slice(0, -1).map((line) => line.slice(0, width)));
  // After a `!` the box is empty, but what is typed there is run as a command.
  const prompt = /^\s*┃\s+Shell\b/.test(box.at(-1) ?? "") ? "draft" : promptHolding(typed, /^Ask anything(\.{3}|…)/);
  const footer = prose(lines.slice(edge + 1));
  const retry = /(?<![^⬝■])[^⬝■]*\[retrying[^\]]*\]?/.exec(footer)?.[0];
  if (retry) return retried(retry.trim(), prompt);
  if (/esc (again to )?interrupt|[⬝■]{8}/.test(footer)) return { state: "working", prompt };

  const error = errorIn(lines.slice(0, edge - box.length).map((line) => line.slice(0, width).trimEnd()));
  return error ? endedBy(error, prompt) : { state: "idle", prompt };
}

export const opencodeScreen: ScreenProfile = {
  read,
  goodbye: /Continue\s+opencode -s /,
  untouchable: (args) => (verb(args) === "attach" ? onlyShows : undefined),
  childVariables: /^OPENCODE(_PID)?$/,
  grammar: {
    switches: ["--print-logs", "--pure", "--mdns", "-c", "--continue", "--fork", "--auto", "--mini", "--no-replay"],
    lists: ["--cors"],
    once: ["-c", "--continue", "-s", "--session", "--fork", "--prompt"],
  },
  needsFirstPrompt: true,
  resume: (flags, conversation) => [...flags, "-s", conversation],
  // Only a new session submits it.
  prompt: (text, resuming) => (resuming ? undefined : [`--prompt=${text}`]),
};
