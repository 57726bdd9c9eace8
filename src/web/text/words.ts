import type { Call, Colleague, ShownNeed } from "../../serve/page/shapes.ts";
import { safeLines } from "../../text/escape.ts";

/** Controls, and the marks that reorder text, are spelled out as they are in a terminal. The lines stay the same. */
export const shown = (text: string) => safeLines(text.replaceAll("\r\n", "\n"));

function formatter(options: Intl.DateTimeFormatOptions): (at: string | number) => string {
  let format: Intl.DateTimeFormat | undefined;
  return (at) => {
    format ??= new Intl.DateTimeFormat(undefined, options);
    return format.format(new Date(at));
  };
}

export const clock = formatter({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
export const day = formatter({ dateStyle: "full" });
export const moment = formatter({ dateStyle: "medium", timeStyle: "medium" });

/** Coarse, so that nothing on the page ticks. */
export function age(at: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(at)) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / (24 * 60))}d`;
}

export function size(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`;
  return bytes < 1000 * 1024 ? `${Math.round(bytes / 1024)} KiB` : `${(bytes / 1024 / 1024).toFixed(1)} MiB`;
}

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const needWords: Record<ShownNeed["kind"], string> = {
  approval: "asks for approval",
  question: "has a question",
  failed: "has failed",
  stuck: "is stuck",
  dead: "has died",
  stalled: "has stalled",
  limited: "is at a usage limit",
};

export const needTitle = ({ name, host, kind }: ShownNeed) => `${name ?? host ?? "The team"} ${needWords[kind]}`;

export function callTitle({ name, from, why, count }: Call): string {
  const words = { waits: "is waiting for your answer", wrote: "wrote to you", asks: "asks for you" }[why];
  return `${from} ${words}${name === from ? "" : ` in ${name}`}${count > 1 ? ` (+${count - 1})` : ""}`;
}

/** An agent's state, or what stands in its place for a name that has no agent. */
export function stateWord({ state, human, listening, restarting }: Colleague): string {
  if (restarting) return "restarting";
  return state ?? (human ? "person" : listening ? "listening" : "not listening");
}
