/** What the readers of transcripts share. Hosts change weekly, so a field of another type counts as missing. */
import { connectReadOnly } from "#runtime/sqlite";
import { orUndefined, TooLargeError } from "../errors.ts";
import type { SqlValue } from "../runtime/contract.ts";
import { nodeFs } from "../runtime/files.ts";
import { type LongFile, linesFromEnd, linesWith, openLongFile } from "../runtime/long-file.ts";
import type { Item, Tally, Tokens, TranscriptReader } from "./transcript-profile.ts";

export type Fields = Record<string, unknown>;

export const fields = (value: unknown): Fields => (typeof value === "object" && value ? (value as Fields) : {});
export const list = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fields) : []);
export const text = (value: unknown): string => (typeof value === "string" ? value : "");

export const sum = (...values: unknown[]): number =>
  values.reduce<number>((total, value) => total + (Number.isSafeInteger(value) ? Math.max(0, value as number) : 0), 0);

/** Undefined unless it is JSON. */
export const parsed = (json: unknown): unknown => orUndefined(() => JSON.parse(text(json).trimStart()));

/** The texts of a message's content, which is a string or a list of blocks. */
export const texts = (content: unknown): string[] =>
  (Array.isArray(content) ? content : [content]).map((block) => text(block) || text(fields(block).text));

/** A compressed file cannot be read from its end, so all of it is held in memory. */
export const unpackedBytesMax = 256 * 1024 * 1024;

function open(path: string): LongFile | undefined {
  const file = openLongFile(path);
  if (!file || !path.endsWith(".zst")) return file;
  using packed = file;
  const tooLarge = new TooLargeError(`it unpacks to more than ${unpackedBytesMax / 2 ** 20} MiB`, {
    hint: "unpack it where it is, with zstd -d",
  });
  if (packed.size > unpackedBytesMax) throw tooLarge;
  try {
    const { zstdDecompressSync } = process.getBuiltinModule("node:zlib");
    const all = zstdDecompressSync(packed.read(0, packed.size), { maxOutputLength: unpackedBytesMax });
    return { size: all.length, read: (at, bytes) => all.subarray(at, at + bytes), [Symbol.dispose]() {} };
  } catch (error) {
    throw error instanceof RangeError ? tooLarge : error;
  }
}

/** A file of JSON lines, the last first. A line that is not JSON has no fields. */
export function* jsonFromEnd(path: string): Generator<{ json: Fields; start: number }> {
  using file = open(path);
  if (file) for (const { line, start } of linesFromEnd(file)) yield { json: fields(parsed(line)), start };
}

/** For JSON lines that are one item each, with its time in `timestamp`. */
export function timestampedItems(partsOf: (json: Fields) => Item["parts"]): TranscriptReader["items"] {
  return function* (path) {
    for (const { json, start } of jsonFromEnd(path))
      yield { id: start, at: text(json.timestamp), parts: partsOf(json) };
  };
}

export function enteredLines(hasEntered = (_line: string) => true): TranscriptReader["entered"] {
  return (path, wanted, from) => {
    using file = openLongFile(path);
    if (!file) return { lines: [], next: from };
    // A shorter file has been rewritten, as compaction does.
    const found = { lines: [] as string[], next: from > file.size ? 0 : from };
    for (const { lines, next } of linesWith(file, wanted, found.next)) {
      found.lines.push(...lines.filter(hasEntered));
      found.next = next;
    }
    return found;
  };
}

/** Hosts write a response again as it grows, but not after this many others. */
const latestMax = 16;

const none: Tokens = { input: 0, output: 0, cached: 0 };

/** Sums what `usageOf` finds on the lines that hold `wanted`. Of a response that is there twice, the later counts. */
export function countLines(
  path: string,
  last: Tally | undefined,
  hasTime: () => boolean,
  wanted: string,
  usageOf: (json: Fields) => [response: string, tokens: Tokens] | undefined,
): Tally {
  const { ino: inode, size: bytes } = nodeFs().statSync(path);
  const known = last?.mark?.inode === inode && last.mark.bytes <= bytes ? last : undefined;
  if (known?.mark?.bytes === bytes && !known.partial) return known;
  using file = open(path);
  if (!file) return { tokens: null };
  let [tokens, offset, partial] = [known?.tokens ?? null, known?.mark?.offset ?? 0, false];
  const latest = new Map(known?.mark?.latest);
  for (const { lines, next } of linesWith(file, wanted, offset)) {
    for (const [id, now] of lines.map((line) => usageOf(fields(parsed(line)))).filter((usage) => usage !== undefined)) {
      const [total, before] = [tokens ?? none, latest.get(id) ?? none];
      const updated = (kind: keyof Tokens) => total[kind] - before[kind] + now[kind];
      tokens = { input: updated("input"), output: updated("output"), cached: updated("cached") };
      latest.set(id, now);
      if (latest.size > latestMax) latest.delete(latest.keys().next().value as string);
    }
    // A line that is still being written is no reason to call the sum partial.
    partial = next > offset && file.size - next > next - offset && !hasTime();
    offset = next;
    if (partial) break;
  }
  return { tokens, partial, mark: { inode, bytes, offset, latest: [...latest] } };
}

/** A host holds its lock only for one write. */
const lockWaitMsMax = 1000;

/** A host's own SQLite store, which is never written. */
export function openHostStore(path: string) {
  const connection = connectReadOnly(path);
  connection.exec(`PRAGMA busy_timeout = ${lockWaitMsMax}`);
  return {
    all(sql: string, ...values: SqlValue[]): Fields[] {
      const statement = connection.prepare(sql);
      try {
        return list(statement.all(...values));
      } finally {
        statement.finalize?.();
      }
    },
    [Symbol.dispose]: () => connection.close(),
  };
}

/** Rows are fetched this many at a time, so that no read of a host's store lasts. */
export const pageRows = 32;
