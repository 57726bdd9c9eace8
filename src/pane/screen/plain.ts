/** Reads the screens of agents that have no profile. */

import { dialogIn, limitWords, prose, tail } from "../../hosts/screen-parts.ts";
import type { Reading } from "../../hosts/screen-profile.ts";

const question = /[[(]y(es)?\/no?[\])]\W*$|\(Y\)es\/\(N\)o|(password|passphrase)[^:]{0,300}:$/i;
const retrying = /retry|wait|reached|exceeded|\bhit\b|resets?\b|try again/i;

/** A prompt, and perhaps a frame and a status line under it. */
const promptLinesMax = 3;

/** What most prompts look like, for an agent that the config does not describe. */
export const usualPrompt = /^[\s│]*[\w.-]* ?(>{1,3}|[❯›»])[\s│]*$/;

/** tmux drops the space at the end of a line, which a pattern such as `^> $` asks for. */
function isPrompt(text: string, idle: RegExp): boolean {
  return [text, `${text} `].some((form) => {
    const match = idle.exec(form);
    return match !== null && form.slice(match.index + match[0].length).trim() === "";
  });
}

/** A prompt is a few words, and trying it at every space of a long line would take quadratic time. */
const promptSpacesMax = 40;

/** Whether the line is the prompt with words after it. */
function isDraft(line: string, idle: RegExp): boolean {
  const spaces = [...line.matchAll(/(?<! {2}) /g)].slice(0, promptSpacesMax);
  return spaces.some(({ index }) => isPrompt(line.slice(0, index), idle));
}

/** No pane that an agent is used in is narrower, so a shorter line has not wrapped. */
const columnsMin = 40;

/** The last line, with those that it may have wrapped from. */
function unwrapped(lines: string[]): string {
  const full = Math.max(columnsMin, ...lines.map(({ length }) => length - 1));
  const start = lines.findLastIndex((line, index) => index < lines.length - 1 && line.length < full) + 1;
  return lines.slice(start).join("");
}

/** With no `idle` pattern the agent has no prompt, and should always be working. */
export function readPlain(lines: string[], idle?: RegExp): Reading {
  const last = lines.at(-1) ?? "";
  if (question.test(last)) return { state: "waiting", detail: prose([last]) };
  if (idle && isPrompt(last, idle)) return { state: "idle", prompt: "empty" };
  const dialog = dialogIn(tail(lines, 6));
  if (dialog) return dialog;
  if (limitWords.test(last) && retrying.test(last)) return { state: "limited", detail: prose([last]) };
  if (!idle) return { state: "working" };
  if (isDraft(last, idle)) return { state: "idle", prompt: "draft" };
  // With text under it, the prompt may be an old one: no reason to kill, and no place to type.
  const doubt = tail(lines, promptLinesMax).some((line) => isPrompt(line, idle)) || isDraft(unwrapped(lines), idle);
  return { state: doubt ? "unknown" : "working" };
}
