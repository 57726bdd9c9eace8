import { expect, test } from "bun:test";
import fc from "fast-check";
import { parseConfig } from "../../src/config/parse.ts";
import { addEntry, type FormatName, formats, holds, locate, removeAt } from "../../src/edit/entries.ts";
import { Unreadable } from "../../src/edit/formats/format.ts";
import { UsageError } from "../../src/errors.ts";
import { expectPrintable, orError, runs, textOf } from "./support/fuzz.ts";

/** Files as people lay them out, with a `§` wherever a comment or a blank line may go. */
const layouts: Record<FormatName, string[]> = {
  json: ['§{§"t": {§"list": [§"a"§,§"b"§]§}§,§"u": 1§}§', '§{§"t": {§"list": [§]§}§}§', '§{§"u": [1]§}§', "§{§}§", "§"],
  toml: [
    '§[t]§\nlist = [§"a",§"b"§]§\n[u]§',
    "§[t]§\nx = 1§\n[t.sub]§",
    "§t.x = 1§\n[u]§",
    "§t = { x = 1 }§",
    "§u = 1§",
    "§[t]§",
    "§",
  ],
  yaml: ["§t:§\n  list:§\n    - a§\n    - b§\nu: 1§", "§t:§\n  x: 1§", "§t: {list: [a, b]}§", "§u:§\n- 1§", "§"],
  lines: ["§a\n§b§", "§"],
};
const syntax = [
  '"',
  "'",
  "[",
  "]",
  "{",
  "}",
  ",",
  ":",
  "=",
  "#",
  "//",
  "/*",
  "\n",
  "\r",
  " ",
  "- ",
  "t",
  "list",
  "*a",
  "&a ",
  "? ",
  "---\n",
  "null",
  "|",
  "!x ",
  "<<: ",
];

function files(name: FormatName): fc.Arbitrary<string> {
  const words = textOf(syntax, 3).map((text) => text.toWellFormed().replace(/[\p{Cc}\u2028\u2029\ufeff]/gu, ""));
  const comment = words.map((text) => ` ${name === "json" ? "//" : "#"} note ${text}\n`);
  const gaps = fc.array(fc.oneof(fc.constantFrom("", "", "\n", "\n\n"), comment), { minLength: 16, maxLength: 16 });
  return fc
    .tuple(fc.constantFrom(...layouts[name]), gaps, fc.constantFrom("\n", "\r\n"))
    .map(([layout, gaps, lineBreak]) =>
      layout
        .split("§")
        .map((part, index) => (index ? gaps[index] : "") + part)
        .join("")
        .replaceAll("\n", lineBreak),
    );
}

const entryFor = (name: FormatName) => ({ path: name === "lines" ? [] : ["t", "list"], item: "/m" });
const ink = (text: string) => text.replace(/[ \t\r\n]/g, "");

function addAndRemove(name: FormatName, before: string): string {
  const [format, entry] = [formats[name], entryFor(name)];
  const added = addEntry(format, before, entry);
  expect(holds(format.read(added), entry)).toBe(true);
  const at = locate(format.read(added), entry.path, (label) => label === entry.item) ?? [];
  const removed = removeAt(format, added, at, format.read(before));
  expect(holds(format.read(removed), entry)).toBe(false);
  return removed;
}

const names = Object.keys(layouts) as FormatName[];

test.each(names)(
  "a %s file gains an entry and loses it again, keeping its settings, comments and line ends",
  (name) => {
    fc.assert(
      fc.property(files(name), (before) => {
        const after = addAndRemove(name, before);
        expect(formats[name].read(after)).toEqual(formats[name].read(before));
        // A JSON file that held nothing is left as an empty table.
        expect([ink(before), `${ink(before)}{}`]).toContain(ink(after));
        if (before.includes("\r\n")) expect(after).not.toMatch(/(?<!\r)\n/);
      }),
      runs(300),
    );
  },
);

test.each(names)("a damaged %s file is refused with a reason, or edited with none of its words lost", (name) => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(3), textOf(syntax, 2)), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(files(name), damage, (file, edits) => {
      const before = edits.reduce((text, [at, cut, insert]) => {
        const start = at % (text.length + 1);
        return text.slice(0, start) + insert + text.slice(start + cut);
      }, file);
      const after = orError(Unreadable, () => addAndRemove(name, before));
      if (after instanceof Unreadable) return void expect(after.message).toMatch(/\w/);
      // A TOML header with only sub-tables under it says nothing, and may go.
      const idle = /\[t\./.test(before) ? /null|\[t\]/g : /null/g;
      const kept = (text: string) =>
        text
          .replace(idle, "")
          .match(/[\p{L}\p{N}\u2028]/gu)
          ?.join("");
      expect(kept(after)).toBe(kept(before));
      if (name === "lines") expect(after.trimEnd()).toBe(before.trimEnd());
    }),
    runs(700),
  );
});

test("any config is read, or refused in one printable line that names the file", () => {
  const heads = [
    "[hub]",
    "[members.ana]",
    "[members.__proto__]",
    "[pane]",
    "[[pane.agents]]",
    "[[drain.handlers]]",
    "[Hub]",
  ];
  const keys = ["max_hops", "rooms", "alert", "program", "idle", "resume", "name", "on", "run", "timeout"];
  const text = textOf(["(", "'", "*", "session.idle", "5s", "a"], 2).map((each) => JSON.stringify(each.toWellFormed()));
  const value = fc.oneof(
    text,
    text.map((each) => `[${each}]`),
    fc.constantFrom("1", "-1", "nan", "true", "[]", "{}", "1979-05-27", "9".repeat(30), ""),
  );
  const pair = fc
    .tuple(fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...keys) }, text), value)
    .map((both) => both.join(" = "));
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.constantFrom(...heads), pair), { maxLength: 4 }), (lines) => {
      const read = (lineBreak: string) => orError(UsageError, () => parseConfig(lines.join(lineBreak), "config.toml"));
      const result = read("\n");
      if (!(result instanceof UsageError)) return void expect(read(" # note\r\n\r\n")).toEqual(result);
      expect(result.message).toStartWith("config.toml: ");
      expectPrintable(result.message);
    }),
    runs(2000),
  );
});
