import { expect, test } from "bun:test";
import belay from "../../commands/belay.ts";
import { complete } from "../../src/completions/complete.ts";

test.each<[string, string[]]>([
  ["h", ["hub", "hook"]],
  ["help hub re", ["requeue", "remove", "restore"]],
  ["pane --session start st", ["start", "stop"]],
  ["setup claude g", ["gemini", "grok"]],
  ["setup --mode ", ["live", "turn", "monitor"]],
  ["setup --mode=t", ["--mode=turn"]],
  ["setup --remove=", []],
  ["rules codex ", []],
  ["hub serve --max", ["--max-rate", "--max-connections"]],
  ["hub serve --cert ", [":files"]],
  ["pane start ana --dir=s", [":folders"]],
  ["drain -- cl", [":programs"]],
  ["constructor ", []],
])("after %j come %j", async (line, words) => {
  expect((await complete(belay, line.split(" "))).map(({ word }) => word)).toEqual(words);
});
