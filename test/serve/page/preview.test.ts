import { expect, test } from "bun:test";
import { preview, searchPreview } from "../../../src/serve/page/preview.ts";

test("a preview is exact and whole unless something is left out, and never ends in half a character", () => {
  for (const body of [`done${"\n".repeat(99)}`, "a\r\n".repeat(30)])
    expect(preview(body)).toEqual({ body, wholeBytes: null });
  expect(preview("a\r\n".repeat(31))).toEqual({ body: Array(30).fill("a").join("\r\n"), wholeBytes: 93 });
  expect(preview(`a${"😀".repeat(2_000)}`)).toEqual({ body: `a${"😀".repeat(1_499)}`, wholeBytes: 8_001 });
});

test.each([
  ["merge", "Merge it, merged or emerge", ["Merge"]],
  ["merg*", "merged or emerge", ["merg"]],
  ['"red fox" dog', "a red, fox and a dog; red", ["red, fox", "dog"]],
  ["cafe", "un café", ["café"]],
  ["語 (", "日本語(", ["語", "("]],
  ["needle", `${"hay ".repeat(9_000)}needle`, ["needle"]],
])("a search for %s marks its matches", (search, whole, matches) => {
  const { body, marks = [] } = searchPreview(whole, search);
  expect(marks.map((mark) => body.slice(...mark))).toEqual(matches);
});
