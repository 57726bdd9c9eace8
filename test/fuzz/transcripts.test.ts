import { expect, test } from "bun:test";
import { appendFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import type { Tally } from "../../src/hosts/transcript-profile.ts";
import { linesFromEnd, openLongFile } from "../../src/runtime/long-file.ts";
import { entryLines } from "../../src/status/transcript/show.ts";
import { firstCursor, locateTranscript, readTranscript } from "../../src/transcript/read.ts";
import type { Json } from "../support/running.ts";
import { Team } from "../support/team.ts";
import { jsonLines, samples } from "../support/transcripts.ts";
import { expectPrintable, runs, textOf } from "./support/fuzz.ts";

const hosts = fc.constantFrom("claude", "codex", "gemini", "grok", "qwen", "pi");

const words = textOf([
  "[belay receipt 0123456789ab]",
  "[0123456789ab] from a: ",
  "\\u001b",
  "\x9b",
  "<system-reminder>",
  " ",
]);

/** `value`, with its nth value of any depth replaced. */
function withValue(value: Json, nth: number, other: unknown): Json {
  let left = nth;
  return JSON.parse(JSON.stringify(value), (_, old) => (left-- === 0 ? other : old));
}

test("no line stops a reader, hides the lines around it, or controls the terminal", async () => {
  await using team = new Team();
  const transcript = `${team.root}/chat_history.jsonl`;
  const change = fc.tuple(
    fc.nat(),
    fc.nat(14),
    fc.oneof(words, fc.jsonValue({ maxDepth: 2 })),
    fc.option(fc.nat(200), { freq: 2 }),
  );
  await fc.assert(
    fc.asyncProperty(
      hosts,
      fc.array(change, { minLength: 5, maxLength: 20 }),
      fc.nat(60),
      async (host, changes, columns) => {
        const sound = jsonLines(samples[host]);
        const broken = changes.map(([line, nth, other, cut]) =>
          JSON.stringify(withValue(samples[host][line % samples[host].length], nth, other)).slice(0, cut ?? undefined),
        );
        writeFileSync(transcript, sound);
        writeFileSync(`${team.root}/updates.jsonl`, broken.join("\n"));
        const located = await locateTranscript({ host, id: "mine", cwd: "", transcript });
        const expected = readTranscript(located, {}).entries;
        writeFileSync(transcript, `${broken.join("\n")}\n${sound}`);
        const { entries } = readTranscript(located, { limit: 1000 });
        expect(entries.slice(-expected.length)).toEqual(expected);
        const layout = { name: "bob", columns, colour: false, fitted: true, apart: columns % 2 === 0 };
        for (const line of entries.flatMap((entry, index) => entryLines(entry, entries[index - 1], layout))) {
          expectPrintable(line.replaceAll("\t", ""));
          expect(line).not.toMatch(/<system-reminder>|\[belay receipt /);
        }
        const { tokens } = located.reader.count(transcript, "mine", undefined, () => true);
        expect(Object.values(tokens ?? {}).every((count) => Number.isSafeInteger(count) && count >= 0)).toBe(true);
      },
    ),
    runs(200),
  );
});

test("however a transcript is cut as it grows, a follower and a running sum end as one reading does", async () => {
  await using team = new Team();
  const transcript = `${team.root}/transcript`;
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom("claude", "codex", "gemini"),
      fc.array(fc.nat(), { maxLength: 12 }),
      async (host, cuts) => {
        // Gemini writes a compression's copies and their patch at once.
        const bytes = Buffer.from(jsonLines(host === "gemini" ? samples.gemini.slice(0, -3) : samples[host]));
        const ends = [...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length];
        writeFileSync(transcript, "");
        const located = await locateTranscript({ host, id: "mine", cwd: "", transcript });
        const count = (last?: Tally) => located.reader.count(transcript, "mine", last, () => true);
        let [tally, after, followed] = [count(), firstCursor, [] as unknown[]];
        for (const [index, end] of ends.entries()) {
          appendFileSync(transcript, bytes.subarray(ends[index - 1] ?? 0, end));
          const { entries, cursor } = readTranscript(located, { after });
          [tally, after, followed] = [count(tally), cursor, [...followed, ...entries]];
        }
        expect(followed).toEqual(readTranscript(located, {}).entries);
        expect(tally.tokens).toEqual(count().tokens);
      },
    ),
    runs(100),
  );
});

test("a file read from its end gives its lines, wherever the pieces break", async () => {
  await using team = new Team();
  const line = fc.oneof(
    fc.constantFrom("", "é", "🧗\r"),
    fc.integer({ min: -4, max: 4 }).map((off) => `字${"x".repeat(65_532 + off)}`),
  );
  fc.assert(
    fc.property(fc.array(line, { minLength: 2, maxLength: 6 }), (lines) => {
      using file = openLongFile(team.write("lines", lines.join("\n")));
      expect(file && Array.from(linesFromEnd(file), ({ line }) => line).reverse()).toEqual(lines);
    }),
    runs(100),
  );
});
