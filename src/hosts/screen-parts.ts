/** The parts that hosts' screens have in common. */
import type { Reading } from "./screen-profile.ts";

/** Room under a prompt for hints and a status line of the user's own. What is further up is old text. */
const footerLinesMax = 8;

/** A dialog's choices, with their descriptions wrapped in a narrow pane. */
const dialogLinesMax = 20;

export const unknown: Reading = { state: "unknown" };

/** A line across the screen, which may carry a label. */
export const rule = /^─{3}.*─$/;

export const spinnerLine = /^\s*[\u2801-\u28ff] \S/;

export const limitWords =
  /\b(429|529)\b|rate.?limit|usage.limit|too many requests|quota|overloaded|resource.exhausted/i;

/** The last `count` lines that are not blank. */
export function tail(lines: string[], count: number): string[] {
  const last: string[] = [];
  for (let index = lines.length - 1; index >= 0 && last.length < count; index--) {
    if (lines[index]) last.push(lines[index] as string);
  }
  return last.reverse();
}

/** The index of the last line that fits, if no more than a footer is under it. Else -1. */
export function findAtBottom(lines: string[], fits: (line: string, index: number) => boolean): number {
  const index = lines.findLastIndex(fits);
  return index >= 0 && tail(lines.slice(index + 1), footerLinesMax + 1).length <= footerLinesMax ? index : -1;
}

/** A turn that ended in these words of the host's. */
export function endedBy(detail: string, prompt: Reading["prompt"]): Reading {
  return { state: limitWords.test(detail) ? "limited" : "failed", prompt, detail };
}

export function retried(detail: string, prompt: Reading["prompt"]): Reading {
  return { state: "limited", prompt, detail, retrying: true };
}

/** Lines as one, without frames and padding. */
export function prose(lines: string[]): string {
  return lines
    .join(" ")
    .replace(/[\s\u2500-\u259f]+/g, " ")
    .trim();
}

/** The newest entry of a conversation: from the last line that `opens` one. */
export function lastEntry(lines: string[], opens: RegExp): string[] {
  const index = lines.findLastIndex((line) => opens.test(line));
  return index < 0 ? [] : lines.slice(index);
}

export function promptHolding(text: string, placeholder?: RegExp): Reading["prompt"] {
  return text === "" || placeholder?.test(text) ? "empty" : "draft";
}

const chosen = /^[\s│┃]*[❯›>●] ?\d+\. \S/;
const choice = /^[\s│┃]*[❯›>●]? ?\d+\. \S/;
const keyHint = /\b(enter to (confirm|select|continue|submit)|esc to (cancel|exit|close|go back))\b(?!,)/i;

/** Lines as text, without frames and blank lines. */
export function unframed(lines: string[]): string {
  const bare = lines.map((line) => line.replace(/^[\s\u2500-\u259f]+/, "").replace(/[\s\u2500-\u259f]+$/, ""));
  return bare.filter(Boolean).join("\n");
}

/** From a dialog's upper edge to its first choice. One with no edge opens with its question. */
function aboveChoices(lines: string[]): string | undefined {
  const end = lines.findLastIndex((line) => choice.test(line) && /^\D*1\. /.test(line));
  const above = lines.slice(0, Math.max(0, end));
  const start = above.findLastIndex((line) => /^(─{3}|╭─)|^ {2}Would you like to .*\?$/.test(line));
  return unframed(above.slice(start < 0 ? above.findLastIndex((line) => /\?$/.test(line)) : start)) || undefined;
}

/** A menu or question in these lines, which must be the last of the screen. */
export function dialogIn(lines: string[]): Reading | undefined {
  const last = tail(lines, dialogLinesMax);
  const menu = last.some((line) => chosen.test(line)) && last.filter((line) => choice.test(line)).length > 1;
  if (!menu && !keyHint.test(prose(last.slice(-2)))) return undefined;
  const question = last.findLast((line) => /\?[\s│┃]*$/.test(line));
  const options = last.filter((line) => choice.test(line)).slice(0, 1);
  return {
    state: "waiting",
    detail: prose(question ? [question] : options).replace(/^[❯›>●] /, "") || "a dialog",
    dialog: menu ? aboveChoices(lines) : undefined,
  };
}
