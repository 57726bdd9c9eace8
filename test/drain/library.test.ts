import { expect, test } from "bun:test";
import { Drain, type Failure } from "../../src/drain/library/drain.ts";
import { disposed, idle } from "./support/handlers.ts";

const never = () => new Promise(() => {});
const started = { type: "turn.started" };

function setUp(deadlineMs = 30_000) {
  const failures: Failure[] = [];
  const steps: string[] = [];
  const drain = new Drain({ deadlineMs, log: (failure) => failures.push(failure) });
  const step = (name: string) => () => void steps.push(name);
  const slowStep = (name: string) => () => Bun.sleep(10).then(step(name));
  return { drain, failures, steps, step, slowStep, messages: () => failures.map(({ message }) => message) };
}

test("the two end events are awaited", async () => {
  const { drain, steps, slowStep } = setUp();
  drain.on(idle, "a", slowStep("idle"));
  drain.on(disposed, "b", slowStep("disposed"));
  await drain.emit({ type: idle });
  expect(steps).toEqual(["idle"]);
  await drain.emit({ type: disposed });
  expect(steps).toEqual(["idle", "disposed"]);
});

test("a handler that never returns delays no other event, nor another handler", async () => {
  const { drain, steps, step, failures } = setUp(600_000);
  drain.on("*", "slow", never);
  drain.on("message.updated", "quick", step("quick"));
  await drain.subscribe("bus", [{ type: "message.updated" }, started, { type: "message.updated" }]);
  expect(steps).toEqual(["quick", "quick"]);
  expect(failures).toEqual([]);
});

test.each([idle, disposed, "tool.ran"])("a throw or rejection on %s is logged with both names", async (type) => {
  const { drain, steps, step, messages } = setUp();
  drain.on(type, "thrower", () => {
    throw new Error("at once");
  });
  drain.on(type, "rejecter", () => Promise.reject("later"));
  drain.on(type, "odd", () => Promise.reject(Object.create(null)));
  drain.on([type, "next"], "good", step("ran"));
  await drain.subscribe("bus", [{ type }, { type: "next" }]);
  await drain.shutdown({ events: [] });
  expect(steps).toEqual(["ran", "ran"]);
  expect(messages()).toEqual([
    `"thrower" failed on ${type}: at once`,
    `"rejecter" failed on ${type}: later`,
    `"odd" failed on ${type}: an error that cannot be printed`,
  ]);
});

test("a stream that breaks is logged", async () => {
  const { drain, messages } = setUp();
  async function* bus() {
    yield started;
    throw new Error("closed");
  }
  await drain.subscribe("bus", bus());
  expect(messages()).toEqual(['"bus" failed on subscription: closed']);
});

test("the end runs handlers, hooks, span ends, the flush and the exporter's shutdown, in order and once", async () => {
  const { drain, steps, step, slowStep } = setUp();
  drain.addExporter("otel", { forceFlush: slowStep("flush"), shutdown: step("shut down") });
  drain.onShutdown("hook", { run: slowStep("hook"), endSpans: step("end spans") });
  drain.on(disposed, "b", step("disposed"));
  drain.on(idle, "a", slowStep("idle"));
  drain.on(idle, "again", () => void drain.shutdown());
  await drain.emit(started);
  expect(await Promise.all([drain.shutdown(), drain.shutdown()])).toEqual([[], []]);
  expect(steps).toEqual(["idle", "disposed", "hook", "end spans", "flush", "shut down"]);
});

test("an event that races the teardown is finished before the flush", async () => {
  const { drain, steps, step, slowStep } = setUp();
  drain.on("tool.ran", "slow", slowStep("handler"));
  drain.addExporter("otel", { forceFlush: step("flush"), shutdown() {} });
  await drain.emit({ type: "tool.ran" });
  await drain.shutdown();
  expect(steps).toEqual(["handler", "flush"]);
});

test("hung handlers and hooks are named and told, and leave the flush its share", async () => {
  const { drain, steps, step, slowStep } = setUp(2000);
  drain.on(idle, "hung", (_, signal) => {
    signal.addEventListener("abort", step("told"));
    return never();
  });
  drain.on(disposed, "good", step("disposed"));
  drain.onShutdown("stuck", { run: never, endSpans: step("end spans") });
  drain.addExporter("otel", { forceFlush: slowStep("flush"), shutdown: step("shut down") });
  const failures = await drain.shutdown();
  expect(failures).toMatchObject([
    { name: "hung", during: idle, timedOut: true },
    { name: "stuck", during: "shutdown", timedOut: true },
  ]);
  expect(steps).toEqual(["disposed", "told", "end spans", "flush", "shut down"]);
});

test("a flush that hangs or fails is still followed by the shutdown", async () => {
  const { drain, steps, step } = setUp(100);
  drain.addExporter("hung", { forceFlush: never, shutdown: step("hung") });
  drain.addExporter("broken", { forceFlush: () => Promise.reject(new Error("no")), shutdown: step("broken") });
  expect((await drain.shutdown()).map(({ name }) => name)).toEqual(["broken", "hung"]);
  expect(steps).toEqual(["hung", "broken"]);
});

test("skipping the wait still ends the spans", async () => {
  const { drain, steps, step } = setUp(600_000);
  const skip = new AbortController();
  drain.on(idle, "hung", () => {
    skip.abort();
    return never();
  });
  drain.onShutdown("hook", { endSpans: step("end spans") });
  expect(await drain.shutdown({ signal: skip.signal })).toMatchObject([{ name: "hung" }]);
  expect(steps).toEqual(["end spans"]);
});

test.each([
  ["twice", [started.type, idle, idle, "session.updated", idle, disposed, disposed], [idle, disposed]],
  ["only as dispose", [started.type, disposed], [idle, disposed]],
  ["as dispose with no turn", [disposed, disposed], [idle, disposed]],
  ["never", [started.type], [idle, disposed]],
  ["for each turn", [started.type, idle, started.type, idle], [idle, idle, disposed]],
  ["with turns unreported", ["message", idle, idle, "message", idle], [idle, idle, disposed]],
  ["for a reopened project", [started.type, disposed, started.type, disposed], [idle, disposed, idle, disposed]],
])("an end that is fired %s runs its handlers once", async (_, fired, wanted) => {
  const { drain, steps } = setUp();
  drain.on([idle, disposed], "record", ({ type }) => steps.push(type));
  for (const type of fired) await drain.emit({ type });
  await drain.shutdown();
  expect(steps).toEqual(wanted);
});

test("a repeat waits for the first one's handlers, and sessions are kept apart", async () => {
  const { drain, steps } = setUp();
  drain.on(idle, "slow", ({ session }) => Bun.sleep(10).then(() => steps.push(String(session))));
  drain.emit({ type: idle, session: "a" });
  await drain.emit({ type: idle, session: "a" });
  expect(steps).toEqual(["a"]);
  await drain.emit({ type: idle, session: "b" });
  expect(steps).toEqual(["a", "b"]);
});

test("reopening a project piles nothing up", async () => {
  const { drain, steps, step } = setUp();
  const listeners = () => ["exit", "SIGTERM", "beforeExit"].map((name) => process.listenerCount(name));
  const before = listeners();
  for (let round = 0; round < 50; round++) {
    const undo = [
      drain.on(idle, "old", step("old")),
      drain.onShutdown("old", { run: step("old"), endSpans: step("old") }),
      drain.addExporter("old", { forceFlush: step("old"), shutdown: step("old") }),
      drain.handleExit(),
    ];
    for (const deregister of [...undo, ...undo]) deregister();
  }
  expect(listeners()).toEqual(before);
  await drain.shutdown();
  expect(steps).toEqual([]);
});

test("a plugin that fails to load, or never does, cannot strand the exit", async () => {
  const { drain, steps, step, messages } = setUp(100);
  const half = () => {
    drain.onShutdown("half", { endSpans: step("end spans") });
    throw new Error("no such module");
  };
  expect(await drain.load("half", half)).toBe(false);
  expect(await drain.load("good", () => {})).toBe(true);
  const hung = drain.load("hung", never);
  await drain.shutdown();
  expect(await hung).toBe(false);
  expect(steps).toEqual(["end spans"]);
  expect(messages()).toEqual(['"half" failed on load: no such module', '"hung" timed out on load']);
});

test("a deadline that is no duration is refused", () => {
  for (const deadlineMs of [-1, Number.NaN]) expect(() => new Drain({ deadlineMs })).toThrow("deadlineMs");
});
