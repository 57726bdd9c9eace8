import { expect, test } from "bun:test";
import {
  type HookObservation,
  type Look,
  type Observation,
  reduce,
  standingOf,
  unobserved,
} from "../../src/agents/reduce.ts";
import { plan } from "../../src/delivery/plan.ts";

const minute = 60_000;
const hook = (step: HookObservation["step"], more: Partial<HookObservation> = {}): Observation => ({
  kind: "hook",
  at: 1000,
  step,
  ...more,
});
const screen = (state: Look["state"], more: Partial<Look> = {}): Observation => ({
  kind: "screen",
  at: 2000,
  state,
  ...more,
});
const status = (state: Look["state"], at = 2000): Observation => ({ kind: "status", at, state });
const [a, b] = ["a", "b"].map((input) => ({ call: { tool: "Bash", input } }));
const asked = [hook("prompt"), hook("tool", a), hook("tool", b), hook("asking", b)];
const failed = [hook("prompt"), hook("halt", { cause: "a 401" })];
const banner = screen("limited", { detail: "resets 3pm", resetAt: 60 * minute });

test.each<[string, Observation[], string, number?]>([
  ["nothing is known", [], "unknown"],
  ["a parallel tool ends beside an approval", [...asked, hook("tool-end", a)], "waiting"],
  [
    "a subagent's tool ends beside an approval",
    [...asked, hook("tool-end", { call: { ...b?.call, subagent: "s" }, subagent: true })],
    "waiting",
  ],
  ["the approved tool ends", [...asked, hook("tool-end", b)], "working"],
  ["an approved tool runs long, by the status file", [...asked, status("working")], "working"],
  ["an approved tool runs long, by the screen", [...asked, screen("working")], "working"],
  ["a status file is older than the request", [...asked, status("working", 500)], "waiting"],
  ["one of two requests is answered", [...asked, hook("asking", a), hook("answered")], "waiting"],
  ["a request is refused with Esc", [...asked, screen("idle")], "idle"],
  ["a turn ends in an error", failed, "failed"],
  ["an empty prompt shows after an error", [...failed, screen("idle")], "failed"],
  ["a person prompts after an error", [...failed, hook("prompt")], "working"],
  ["a limit's banner goes early", [banner, screen("idle")], "limited", 59 * minute],
  ["a limit's time is up", [banner, screen("idle")], "idle", 60 * minute],
  [
    "a limit outlasts its time",
    [banner, { kind: "retry", at: 60 * minute }, { ...banner, at: 61 * minute } as Look, screen("idle")],
    "limited",
    64 * minute,
  ],
  ["a hook comes after a kill", [hook("prompt"), { kind: "exit" }, hook("tool", a)], "dead"],
  ["the last hook comes after the exit", [hook("prompt"), { kind: "exit" }, hook("end")], "ended"],
])("when %s", (_, seen, state, now = 3000) => {
  expect(standingOf("running", seen.reduce(reduce, unobserved), now).state as string).toBe(state);
});

test("a death that was meant is an end", () => {
  expect(standingOf("stopped", reduce(unobserved, { kind: "exit" }), 0).state).toBe("ended");
});

test("keys are typed for a conversation that was left, but not past a listener, a failure or unchecked permissions", () => {
  const keys = (seen: Observation[], { listening = false, unchecked = false } = {}) =>
    plan(seen.reduce(reduce, unobserved), { by: "keys", listening, session: { unchecked, unattended: false } }, 3000)
      .do;
  expect([keys([hook("start")]), keys([hook("leave")], { listening: true })]).toEqual(["wake", "wake"]);
  expect([keys([], { listening: true }), keys(failed), keys([], { unchecked: true })]).toEqual([
    "hold",
    "hold",
    "hold",
  ]);
});
