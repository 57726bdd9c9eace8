import { expect, test } from "bun:test";
import { codexDecisions } from "../../src/hosts/codex/decisions.ts";
import { geminiDecisions } from "../../src/hosts/gemini/decisions.ts";
import { opencodeDecisions } from "../../src/hosts/opencode/decisions.ts";
import { outcomeBy } from "../../src/needs/approvals/decide.ts";
import { spells } from "../../src/needs/approvals/keys.ts";
import { screenLines } from "../../src/pane/tmux/observe.ts";
import { screen } from "../support/panes.ts";

test.each([
  [["rm -rf", "build"], "rm -rf build", true],
  [["rm -rf bu", "ild", "", "make"], "rm  -rf build\n\nmake", true],
  [["rm -rf build"], "rm -rf build /", false],
  [["rm -rf build /"], "rm -rf build", false],
  [["rm -rf /a b"], "rm -rf /ab", false],
  [["one", "… 3 lines hidden …", "five"], "one\ntwo\nthree\nfour\nfive", false],
  [[], "make", false],
])("the lines %j spell %j: %p", (lines, command, wanted) => {
  expect(spells(lines, command)).toBe(wanted);
});

test.each([
  ["codex", codexDecisions, "cx", ["(y)", "(a)"], ["(esc)", "(n)"], ["run the following command", "make these edits"]],
  ["gemini", geminiDecisions, "gm", ["1. Allow once", "1. Allow all "], ["Allow execution of", "Apply this change "]],
] as const)("%s's keys are for its dialog about a command, and no other", (host, way, word, ...changes) => {
  const read = (text: string) => way.commandIn(screenLines(text));
  const dialog = screen(`${host}-permission`);
  expect(spells(read(dialog) ?? [], `/home/demo/kit/probe.sh ${word}`)).toBe(true);
  const others = [screen(`${host}-idle`), "", ...changes.map(([from, to]) => dialog.replace(from, to))];
  expect(others.filter(read)).toEqual([]);
});

test.each([
  ["approve", "sent", null, null, undefined],
  ["approve", "sent", 1, "allowed", "applied"],
  ["approve", "sent", 1, "working", "applied"],
  ["approve", "sent", 1, "refused", "overtaken"],
  ["approve", "sent", 1, null, undefined],
  ["approve", "unsent", 1, "allowed", "overtaken"],
  ["deny", "sent", 1, "refused", "applied"],
  ["deny", "sent", 1, "allowed", "overtaken"],
  ["deny", "sent", 1, "working", undefined],
] as const)("%s, %s, closed at %p as %p: %p", (answer, outcome, closedAt, ending, wanted) => {
  expect(outcomeBy({ by: "pat", at: 0, answer, outcome }, { closedAt, ending })).toBe(wanted);
});

test.each([
  [{ patterns: ["*"] }, false],
  [{ patterns: ["*"], command: "*" }, true],
  [{ patterns: ["src/a.ts"] }, true],
])("OpenCode's request about %j can be answered from here: %p", (given, wanted) => {
  expect(opencodeDecisions.mayWait({ step: "asking", given }, undefined)).toBe(wanted);
});
