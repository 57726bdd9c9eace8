/** What is being written. A draft outlives a failed send, a change of conversation and a reload. */
import { me } from "./overview.ts";
import { remember, stored } from "./storage.ts";

export interface Target {
  to: string;
  replyTo?: string;
  /** What is being answered, in a line. */
  quote?: string;
}

export interface Draft {
  text: string;
  /** The message that the person chose to answer. */
  reply?: Target;
  /** Where the box pointed when the text was begun. A question that comes or goes later does not change it. */
  begunTo?: Target;
  /** A send that was not confirmed: its key, and what it went as. */
  tried?: { key: string; body: string; target: Target };
}

const keyOf = (slot: string) => `draft:${me.value}:${slot}`.toLowerCase();

/** A slot is a conversation's name, or `/` and a thread's id. */
export function draftIn(slot: string): Draft {
  try {
    const draft = JSON.parse(stored.value[keyOf(slot)] ?? "{}");
    return typeof draft.text === "string" ? draft : { text: "" };
  } catch {
    return { text: "" };
  }
}

export function changeDraft(slot: string, change: Partial<Draft>): void {
  const draft = { ...draftIn(slot), ...change };
  remember(keyOf(slot), draft.text || draft.reply ? JSON.stringify(draft) : undefined);
}

export function slotsWithDrafts(): string[] {
  const start = keyOf("");
  const slots = Object.keys(stored.value).flatMap((key) => (key.startsWith(start) ? key.slice(start.length) : []));
  return slots.filter((slot) => draftIn(slot).text !== "");
}
