import { expect, test } from "bun:test";
import fc from "fast-check";
import { parse as parseToml } from "smol-toml";
import {
  addEntry,
  type Entry,
  type FormatName,
  formats,
  holds,
  labelOf,
  locate,
  removeAt,
} from "../../src/edit/entries.ts";

const grant: Entry = { path: ["t", "list"], item: "/m" };

function remove(name: FormatName, text: string, entry: Entry, original: string): string {
  const format = formats[name];
  const at = locate(format.read(text), entry.path, (label) => label === labelOf(entry.item));
  return removeAt(format, text, at ?? [], format.read(original));
}

const layouts: [FormatName, before: string, after: string][] = [
  ["json", '{"t": {"list": ["a"]}}', '{"t": {"list": ["a", "/m"]}}'],
  ["json", '{"a":1}', '{"a":1, "t": {"list":["/m"]}}'],
  ["json", '{\n\t"t": {\n\t\t"list": []\n\t}\n}', '{\n\t"t": {\n\t\t"list": [\n\t\t\t"/m"\n\t\t]\n\t}\n}'],
  ["json", '{"t": {"list": [\r\n  "a" // x, y\r\n]}}', '{"t": {"list": [\r\n  "a", // x, y\r\n  "/m"\r\n]}}'],
  ["json", '{"t": {"list": [\n  // none\n]}}', '{"t": {"list": [\n  // none\n  "/m"\n]}}'],
  ["json", '{"t": 1, "t": {"list": ["a"]}}', '{"t": 1, "t": {"list": ["a", "/m"]}}'],
  ["toml", "", '[t]\nlist = ["/m"]\n'],
  ["toml", "a = 1 # x\r\n", 'a = 1 # x\r\n\r\n[t]\r\nlist = ["/m"]\r\n'],
  ["toml", "[t]\n  a = 1 # x\n\n[u]\n", '[t]\n  a = 1 # x\n  list = ["/m"]\n\n[u]\n'],
  ["toml", "[t]\nlist = [\n  'a', # x\n]\n", "[t]\nlist = [\n  'a', # x\n  \"/m\",\n]\n"],
  ["toml", "[t] # x\n", '[t] # x\nlist = ["/m"]\n'],
  ["toml", "t.a = 1\n[u]\n", 't.a = 1\nt.list = ["/m"]\n[u]\n'],
  ["toml", '"t".list = []\n', '"t".list = ["/m"]\n'],
  ["toml", "t = { a = 1 }\n", 't = { a = 1, list = ["/m"] }\n'],
  ["toml", "[[t.rules]]\na = 1\n", '[[t.rules]]\na = 1\n\n[t]\nlist = ["/m"]\n'],
  ["toml", 'a = """\n[t]\n"""\n', 'a = """\n[t]\n"""\n\n[t]\nlist = ["/m"]\n'],
  ["yaml", "# only this\n", "# only this\nt:\n  list:\n    - /m\n"],
  ["yaml", "a: |\n  text\n# end\n", "a: |\n  text\nt:\n  list:\n    - /m\n# end\n"],
  ["yaml", "t:\n    list:\n    - a # x\nu: 1\n", "t:\n    list:\n    - a # x\n    - /m\nu: 1\n"],
  ["yaml", "t: # x\r\nu: 1\r\n", "t: # x\r\n  list:\r\n    - /m\r\nu: 1\r\n"],
  ["yaml", "t: {list: [a]}\n", 't: {list: [a, "/m"]}\n'],
];

test.each(layouts)("%s %j gains an entry and loses it again", (name, before, after) => {
  expect(addEntry(formats[name], before, grant)).toBe(after);
  expect(remove(name, after, grant, before)).toBe(before);
});

test.each([
  ["json", '{\n  "a": 1\n  "b": 2\n}', "line 3: comma expected"],
  ["json", "[]", "the top level should be a table"],
  ["json", '{"t": {"list": "a"}}', "t.list should be a list"],
  ["toml", "a = 1\nb =\n", "line 2"],
  ["toml", "a = 1\nb =\nc = 2\n", "line 2"],
  ["yaml", "# x\rt: 1\r", "CR alone"],
  ["toml", "[[t.list]]\n", "cannot edit safely"],
  ["yaml", "a: 1\n\tb: 2\n", "line 2"],
  ["yaml", "t: &shared\n  list: [a]\nu: *shared\n", "cannot edit safely"],
] as const)("%s %j is refused", (name, text, problem) => {
  expect(() => addEntry(formats[name], text, grant)).toThrow(problem);
});

test("a hook is found by its command, and taken out of a group that someone shares", () => {
  const entry = { path: ["Stop"], item: { hooks: [{ command: "ours", timeout: 15 }] } };
  const text = '{"Stop": [{"hooks": [{"command": "theirs"}, {"command": "ours", "timeout": 99}]}]}';
  expect(holds(JSON.parse(text), entry)).toBe(true);
  expect(remove("json", text, entry, "")).toBe('{"Stop": [{"hooks": [{"command": "theirs"}]}]}');
});

test("any JSON document, however indented, comes back exactly", () => {
  const table = fc.dictionary(fc.constantFrom("a", "b", "//", "#,"), fc.jsonValue({ maxDepth: 2 }));
  const document = fc.tuple(
    table,
    fc.option(fc.array(fc.string()), { nil: undefined }),
    fc.constantFrom(0, 2, 4, "\t"),
  );
  fc.assert(
    fc.property(document, ([rest, list, indent]) => {
      const before = JSON.stringify({ t: list && { list }, ...rest }, null, indent);
      const after = addEntry(formats.json, before, grant);
      expect(JSON.parse(after).t.list).toEqual([...(list ?? []), "/m"]);
      expect(remove("json", after, grant, before)).toBe(before);
    }),
    { seed: 4 },
  );
});

test("any path is still that path in TOML", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (item) => {
      expect(parseToml(addEntry(formats.toml, "", { ...grant, item }))).toEqual({ t: { list: [item] } });
    }),
    { seed: 4 },
  );
});
