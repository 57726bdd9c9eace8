/** Mail as text for a model, within a host's size limit. */

import type { Message } from "../hub/hub.ts";
import { newMessageId } from "../hub/ids.ts";
import { asFlag } from "../text/as-flag.ts";
import { oneLine } from "../text/escape.ts";
import { belayCommand } from "./command.ts";
import { caution, escapeBody, frame, markerText, ownPromptPrefix, textLine } from "./frame.ts";

export type Measure = (text: string) => number;

/** `render` of the longest start of `body` for which it measures at most `max`. */
export function longestFit(body: string, max: number, measure: Measure, render: (start: string) => string): string {
  const at = (length: number) => render(body.slice(0, length).replace(/[\ud800-\udbff]$/, ""));
  let [fits, tooLong] = [0, Math.min(body.length, max) + 1];
  while (tooLong - fits > 1) {
    const length = (fits + tooLong) >> 1;
    if (measure(at(length)) <= max) fits = length;
    else tooLong = length;
  }
  return at(fits);
}

/** A message as one line of at most `max`. One that is too long gives its start, and the way to the rest. */
export function fitLine(message: Message, max: number, measure: Measure): string {
  const { id, body } = message;
  const whole = body.length <= max ? textLine(message) : undefined;
  if (whole !== undefined && measure(whole) <= max) return whole;
  const lead = oneLine(`${frame(message)} (preview; read it all with: ${belayCommand()} hub show ${id})`);
  return longestFit(body, max, measure, (start) => `${lead}: ${escapeBody(start)}…`);
}

export interface Batch {
  text: string;
  marker: string;
  /** The leading messages that it holds: one at least. */
  ids: string[];
}

/** As many of the leading messages as fit in `bytesMax`. The marker is last, so a text that was cut proves nothing. */
export function mailBatch(name: string, messages: readonly Message[], bytesMax: number): Batch {
  const marker = newMessageId();
  const head = `${ownPromptPrefix} Mail for ${name}, ${caution}`;
  const more = `More mail follows. To read it now: ${belayCommand()} inbox ${asFlag(name)}`;
  const room = bytesMax - Buffer.byteLength([head, more, markerText(marker), ""].join("\n"));
  const lines: string[] = [];
  let left = room;
  for (const message of messages) {
    const line = fitLine(message, room - 1, Buffer.byteLength);
    left -= Buffer.byteLength(line) + 1;
    if (left < 0 && lines.length > 0) break;
    lines.push(line);
  }
  const text = [head, ...lines, ...(lines.length < messages.length ? [more] : []), markerText(marker)].join("\n");
  return { text, marker, ids: messages.slice(0, lines.length).map(({ id }) => id) };
}
