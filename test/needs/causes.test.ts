import { expect, test } from "bun:test";
import { type Observation, reduce, unobserved, type Wanted } from "../../src/agents/reduce.ts";
import { detailCharactersMax } from "../../src/hosts/hook-format.ts";
import type { Step } from "../../src/hosts/hook-profile.ts";
import { hosts } from "../../src/hosts/hosts.ts";
import type { HostName } from "../../src/hosts/profile.ts";
import { causesOf, isSameCause } from "../../src/needs/causes.ts";
import { screen } from "../support/panes.ts";

function hook(step: Step, json: object = {}, host: HostName = "claude"): Observation {
  const { call, reminder, cause } = hosts[host].hooks.read(step, json);
  return { kind: "hook", at: 1000, step, call, reminder, cause };
}

const bash = (step: Step, command: string) => hook(step, { tool_name: "Bash", tool_input: { command } });
const shows = (host: HostName, name: string): Observation => ({
  kind: "screen",
  at: 2000,
  ...hosts[host].screen.read(screen(name).trimEnd().split("\n")),
});
const causes = (seen: Observation[], wanted: Wanted = "running", now = 3000) =>
  causesOf(wanted, seen.reduce(reduce, unobserved), now);

const long = `echo ${"x".repeat(5000)} end`;
const questions = [{ question: "Which one?", options: [{ label: "red" }, { label: "blue" }] }];
const notice = (details: object) => hook("asking", { notification_type: "ToolPermission", details }, "gemini");
const byId = (step: Step, id: string) =>
  hook(step, { tool_name: "bash", tool_use_id: id, tool_input: { command: id } });
const edit = (step: Step) => hook(step, { tool_name: "replace", tool_input: { file_path: "a" } });
const limit: Observation = { kind: "hook", at: 1000, step: "limit", cause: "resets soon", resetAt: 60_000 };
const unaided = (status: string): Observation => ({ kind: "unaided", news: { status, why: "why" } });
const exit: Observation = { kind: "exit" };

test.each<[string, Observation[], string[]]>([
  ["a call that is not asked about", [bash("tool", "make")], []],
  ["a long command", [bash("tool", long), bash("asking", long)], [`approval ${long}`]],
  ["its reminder", [bash("asking", "a"), hook("asking", { notification_type: "permission_prompt" })], ["approval a"]],
  ["one of two, answered", [bash("asking", "a"), bash("asking", "b"), bash("tool-end", "a")], ["approval b"]],
  [
    "the second of two, answered by its id",
    [...["a", "b"].map((id) => byId("asking", id)), byId("answered", "b"), byId("answered", "b")],
    ["approval a"],
  ],
  ["a file", [hook("asking", { tool_name: "Write", tool_input: { file_path: "/a", content: "b" } })], ["approval /a"]],
  [
    "a question",
    [hook("asking", { tool_name: "AskUserQuestion", tool_input: { questions } })],
    ["question Which one? (red / blue)"],
  ],
  ["Gemini's command", [notice({ type: "exec", command: long })], [`approval ${long}`]],
  ["Gemini's edit", [notice({ type: "edit", filePath: "/a", fileDiff: "+b" })], ["approval /a"]],
  ["its end", [edit("tool"), notice({ type: "edit", filePath: "/a" }), edit("tool-end")], []],
  [
    "Gemini's question",
    [hook("tool", { tool_name: "ask_user", tool_input: { questions } }), notice({ type: "ask_user" })],
    ["question Which one? (red / blue)"],
  ],
  ["a limit", [limit], ["limited until 1970-01-01T00:01:00.000Z: resets soon"]],
  ["a failed turn", [hook("halt", { error: "authentication_failed" })], ["failed authentication_failed"]],
  ["a death that may be seen to", [bash("asking", "a"), exit], []],
  ["one that is not", [exit, unaided("DEAD"), { kind: "exit", ending: { clean: false, why: "x" } }], ["dead why"]],
  ["a quit whose hook came late", [exit, unaided("DEAD"), hook("end")], []],
  ["a stuck agent that is to be restarted", [{ kind: "stuck", why: "frozen" }], []],
  ["one that is not", [{ kind: "stuck", why: "frozen" }, unaided("STUCK")], ["stuck why"]],
  ["one that went on", [{ kind: "stuck", why: "frozen" }, unaided("STUCK"), bash("tool", "a")], []],
])("%s", (_, seen, expected) => {
  expect(causes(seen).map(({ kind, detail }) => `${kind} ${detail}`)).toEqual(expected);
});

test.each<HostName>(["claude", "codex", "gemini", "opencode"])("the screen of %s gives the command", (host) => {
  const [cause, ...more] = causes([shows(host, `${host}-permission`)]);
  expect([cause?.kind, more]).toEqual(["approval", []]);
  expect(cause?.detail).toContain("/home/demo/kit/probe.sh");
  expect(cause?.detail).not.toMatch(/hello|mock reply|Allow once|1\. Yes|│/);
  expect(cause?.reason).not.toContain("probe");
});

test("no two requests have one key, even if they are alike and in the same millisecond", () => {
  const [ask, end] = [bash("asking", "a"), bash("tool-end", "a")];
  const keys = [...causes([ask, ask]), ...causes([ask, ask, end, end, ask])].map(({ key }) => key);
  expect(new Set(keys).size).toBe(3);
});

test("a prompt is the same one once the screen shows it, and another prompt is not", () => {
  const key = (seen: Observation) => causes([seen])[0]?.key ?? "";
  const [one, other] = [key(shows("claude", "claude-permission")), key(shows("codex", "codex-permission"))];
  expect([isSameCause(key({ kind: "status", at: 1, state: "waiting" }), one), isSameCause(one, other)]).toEqual([
    true,
    false,
  ]);
});

test("a limit that has run out, a one-off run and an agent that was stopped need nobody", () => {
  expect(causes([limit], "running", 60_000)).toEqual([]);
  for (const wanted of ["nothing", "stopped"] as const) expect(causes([exit, unaided("DEAD")], wanted)).toEqual([]);
});

test("a command past the limit says that it is cut", () => {
  expect(causes([bash("asking", "x".repeat(detailCharactersMax + 7))])[0]?.detail).toEndWith(
    "x… [cut: 7 more characters]",
  );
});
