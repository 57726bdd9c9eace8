/** Reads a conversation from its end, so that its length costs nothing. */
import { statSync } from "node:fs";
import { crc32 } from "node:zlib";
import * as v from "valibot";
import type { Session } from "../agents/sessions.ts";
import { BelayError, errorHint, errorMessage, orUndefined } from "../errors.ts";
import { hosts } from "../hosts/hosts.ts";
import type { Item } from "../hosts/transcript-profile.ts";
import { readableSize } from "../runtime/long-file.ts";
import { Count } from "../text/values.ts";
import { type Entry, entriesOf } from "./entries.ts";

export type Conversation = Pick<Session, "host" | "id" | "cwd" | "transcript">;

export const usualLimit = 20;

/** They are held in memory, to be given the oldest first. */
export const entriesMax = 100_000;

export const Limit = v.pipe(Count, v.maxValue(entriesMax, `expected at most ${entriesMax}`));

/** The cursor of a follower that has seen nothing yet. */
export const firstCursor = "start";

export interface TranscriptQuery {
  /** Only the newest so many. */
  limit?: number;
  search?: string;
  /** A page's `cursor`, for all that has come since. In another conversation, `limit` holds again. */
  after?: string;
}

export interface TranscriptPage {
  /** The oldest first. */
  entries: Entry[];
  cursor: string;
}

/** A cursor knows this many of the newest entries, since hosts also add to items that are not their last. */
const cursorEntries = 32;

/** `path` is where it should be, and `found` whether it can be read there. */
export async function locateTranscript(session: Conversation) {
  const reader = await hosts[session.host].transcript();
  const path = reader.locate(session);
  return { session, reader, path: path ?? "", found: readableSize(path) !== undefined };
}

type Located = Awaited<ReturnType<typeof locateTranscript>>;

function* itemsOf({ reader, path, session }: Located): Generator<Item> {
  try {
    yield* reader.items(path, session.id);
  } catch (cause) {
    const hint =
      errorHint(cause) ?? `if the file is sound, this ${session.host} keeps it in a way that Belay does not know`;
    throw new BelayError(`cannot read the transcript ${path}: ${errorMessage(cause)}`, { hint, cause });
  }
}

/** Every word or "phrase" must be somewhere in an entry, in any case. */
function matcher(search = ""): (entry: Entry) => boolean {
  const terms = Array.from(search.toLowerCase().matchAll(/"([^"]+)"|\S+/g), ([word, phrase]) => phrase ?? word);
  if (terms.length === 0) return () => true;
  return ({ text, tool }) => {
    const said = `${tool ?? ""} ${text}`.toLowerCase();
    return terms.every((term) => said.includes(term));
  };
}

const digest = (text: string) => crc32(text).toString(36);

/** Changes with the file, or with SQLite's log beside it. */
function stampOf(path: string): string {
  const stats = [path, `${path}-wal`].map((file) => orUndefined(() => statSync(file)));
  return digest(stats.flatMap((file) => [file?.size, file?.mtimeMs]).join());
}

export function readTranscript(located: Located, query: TranscriptQuery): TranscriptPage {
  const { session, path } = located;
  const { search, after = firstCursor } = query;
  const [id, stamp] = [digest(session.id), stampOf(path)];
  const [lastId, lastStamp, ...lastKeys] = after.split(".");
  if (id === lastId && stamp === lastStamp) return { entries: [], cursor: after };
  const limit = id === lastId ? entriesMax : (query.limit ?? usualLimit);
  const [matches, unmet] = [matcher(search), new Set(lastKeys)];
  const [entries, keys] = [[] as Entry[], [] as string[]];
  /** What lies before the oldest entry that the cursor knows is not new. */
  let fresh: number | undefined;
  for (const item of itemsOf(located)) {
    for (const [index, entry] of [...entriesOf(item).entries()].reverse()) {
      const key = digest(`${session.id} ${item.id} ${index}`);
      if (keys.length < cursorEntries) keys.push(key);
      if (unmet.delete(key)) fresh = entries.length;
      else if (entries.length < limit && matches(entry)) entries.push(entry);
    }
    const hasAll = entries.length === limit || (fresh !== undefined && unmet.size === 0);
    if (hasAll && keys.length === cursorEntries) break;
  }
  // A file can be empty for a moment, and what it holds afterwards is not all new.
  if (keys.length === 0) return { entries: [], cursor: after };
  return { entries: entries.slice(0, fresh).reverse(), cursor: [id, stamp, ...keys].join(".") };
}

function lastAnswers(items: Iterable<Item>): string[] {
  const answers: string[] = [];
  for (const item of items) {
    for (const part of item.parts.toReversed()) {
      const [entry] = entriesOf({ ...item, parts: [part] });
      if (entry && part.kind === "answer") answers.unshift(entry.text);
      // Context that is not shown can still be what began the turn.
      else if (entry || (part.kind === "context" && part.text && answers.length > 0)) return answers;
    }
  }
  return answers;
}

/** All that the agent said after its last prompt, mail or tool call. Undefined if that is nothing, or cannot be read. */
export async function finalText(session: Conversation): Promise<string | undefined> {
  const located = await locateTranscript(session);
  return orUndefined(() => lastAnswers(itemsOf(located)).join("\n\n")) || undefined;
}
