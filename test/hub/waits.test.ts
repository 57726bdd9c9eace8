import { expect, test } from "bun:test";
import type { AgentState } from "../../src/hub/hub.ts";
import type { Owed } from "../../src/hub/owed/owed.ts";
import { chainFrom, stallIn, waitsIn } from "../../src/hub/owed/waits.ts";

/** "a>b" is a's task for b, "a?b" a question that it waits on, "a>#dev" a room's task, and "a>b:0" one after the first. */
function owedOf(text: string): Owed[] {
  return text.split(" ").map((word, index) => {
    const [, from = "", how, room, to = "", after] = /^(\w+)([>?])(#?)(\w+)(?::(\d))?$/.exec(word) ?? [];
    const state = after ? "blocked" : room ? "open" : "taken";
    const kind = how === "?" ? "question" : "task";
    return {
      id: String(index),
      kind,
      from,
      to,
      owner: room ? null : to,
      state,
      after: after ? [after] : [],
      text: "",
      awaited: how === "?",
    };
  });
}

const team = (states: Record<string, AgentState | null>) =>
  Object.entries({ a: "idle", b: "idle", c: "idle", pat: null, ...states }).map(([name, state]) => ({
    name,
    state: state as AgentState | null,
    rooms: ["dev"],
  }));

test.each([
  ["a>b b?c", "", "b c"],
  ["a>b a>c c>d", "d", "c d"],
  ["a>b b>c c>a", "", "b c a"],
  ["a>b b>c c>b", "", "b c b"],
  ["x>c a>b:0", "", "c"],
  ["a>#dev", "", "dev"],
  ["a>a b>a", "", ""],
])("with %s owed and %j in trouble, a waits for %j", (owed, cause, chain) => {
  const found = chainFrom("A", waitsIn(owedOf(owed)), (name) => name === cause);
  expect(found.map(({ name }) => name).join(" ")).toBe(chain);
});

test.each<[string, Record<string, AgentState | null>, string | undefined]>([
  ["a>b", {}, "everyone is idle, but b owes task 0 from a"],
  ["pat>#dev", {}, "everyone is idle, but nobody in dev has taken task 0 from pat"],
  ["a?b", { a: "working" }, "everyone is idle, but b owes question 0 from a"],
  ["a>b", { c: "dead" }, "everyone is idle, but b owes task 0 from a"],
  ["a>b", { c: "working" }, undefined],
  ["a>b", { b: "limited" }, undefined],
  ["a>b", { b: "ended" }, undefined],
  ["a>pat", {}, undefined],
  ["a>b b>pat", {}, undefined],
  [
    "a?b b?a",
    { a: "working", b: "working", c: "working" },
    "a ring of waits: a waits for b (question 0), which waits for a (question 1)",
  ],
  ["a>b b>a", { c: "working" }, "a ring of waits: a waits for b (task 0), which waits for a (task 1)"],
  ["a>b b>a", { b: "working" }, undefined],
  ["a>b b>a b>c", { c: "working" }, undefined],
])("with %s owed and %j, the stall is %j", (owed, states, stall) => {
  expect(stallIn(team(states), owedOf(owed))).toBe(stall);
});
