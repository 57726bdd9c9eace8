import type { Message } from "../hub/hub.ts";
import { jsonLine, oneLine } from "../text/escape.ts";

/** `[id] from ana in dev (re id)`. */
export function frame({ id, from, to, kind, replyTo }: Message): string {
  return oneLine(`[${id}] from ${from}${kind === "room" ? ` in ${to}` : ""}${replyTo ? ` (re ${replyTo})` : ""}`);
}

/** `at [id] from ana to bob (re id)`, since history holds other people's mail too. */
export function historyFrame({ at, id, from, to, kind, replyTo }: Message): string {
  return oneLine(
    `${at} [${id}] from ${from} ${kind === "room" ? "in" : "to"} ${to}${replyTo ? ` (re ${replyTo})` : ""}`,
  );
}

/** Backslashes are doubled, so that an escaped line break differs from one that was typed as `\n`. */
export function escapeBody(body: string): string {
  return oneLine(body.replaceAll("\\", "\\\\"));
}

function textLine(message: Message): string {
  return `${frame(message)}: ${escapeBody(message.body)}`;
}

export function lineFormat(json: boolean): (message: Message) => string {
  return json ? jsonLine : textLine;
}
