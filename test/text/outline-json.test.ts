import { expect, test } from "bun:test";
import fc from "fast-check";
import { depthMax, membersMax, outlineJson } from "../../src/text/outline-json.ts";

const outline = (text: string) => JSON.parse(Buffer.from(outlineJson(Buffer.from(text))).toString());

function expected(value: unknown, depth = 1): unknown {
  if (typeof value !== "object" || value === null) return value;
  const members = Object.entries(value).slice(0, depth > depthMax ? 0 : membersMax);
  const kept = members.map(([key, member]) => [key, expected(member, depth + 1)]);
  return Array.isArray(value) ? kept.map(([, member]) => member) : Object.fromEntries(kept);
}

test("an outline has the first members of the top two levels, whatever the strings hold", () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'"\\{}[],é ') });
  const member = fc.oneof(
    fc.jsonValue(),
    tricky,
    fc.array(fc.oneof(tricky, fc.constant([[1]])), { minLength: 250, maxLength: 260 }),
  );
  const property = fc.property(fc.dictionary(tricky, member), fc.nat(2), (value, indent) => {
    const text = JSON.stringify(value, null, indent);
    expect(outline(text)).toEqual(expected(JSON.parse(text)));
  });
  fc.assert(property, { seed: 14 });
});

test("no leading part of an object has an outline that parses", () => {
  const text = JSON.stringify({ a: { b: [{ c: "}" }] }, d: Array(membersMax + 2).fill(0) });
  for (let end = 0; end < text.length; end++) expect(() => outline(text.slice(0, end))).toThrow();
});
