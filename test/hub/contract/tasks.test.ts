import { expect, test } from "bun:test";
import { add, close, give, take } from "../../../src/hub/operations/tasks.ts";
import type { Closing, TaskDraft } from "../../../src/hub/tasks/task.ts";
import { type Actor, failure, onBothHubs } from "./world.ts";

const ask = ({ hub, me }: Actor, to: string, body: string, more: Partial<TaskDraft> = {}) =>
  hub.call(add, { to, body, ...more }, me);
const grab = async ({ hub, me }: Actor, id?: string, key?: string) => (await hub.call(take, { id, key }, me)).task;
const end = ({ hub, me }: Actor, id: string, how: Closing["how"], text?: string) =>
  hub.call(close, { id, how, text }, me);
const pass = ({ hub, me }: Actor, id: string, to: string) => hub.call(give, { id, to }, me);

async function mail(actor: Actor) {
  const reader = await actor.read();
  const messages = await reader.take(100);
  await reader.settle(messages.map(({ id }) => id));
  return messages;
}

const heard = async (actor: Actor) => (await mail(actor)).map(({ body }) => body);

onBothHubs((start, overHttp) => {
  test("a name's task is taken on delivery, and its result comes once, in its thread", async () => {
    await using world = await start();
    const { ana, bob, cy } = world;
    const task = await ask(ana, "BOB", "build it", { key: "k", dueMs: 60_000 });
    const { id } = task;
    expect(task).toMatchObject({ from: "ana", to: "bob", owner: "bob", state: "open", takenAt: null, result: null });
    expect(Date.parse(task.due ?? "") - Date.parse(task.at)).toBeWithin(59_000, 61_000);
    expect(await ask(ana, "bob", "build it", { key: "k" })).toEqual(task);
    expect(await failure(ask(ana, "bob", "other", { key: "k" }))).toMatchObject({ exitCode: 3 });

    expect(await mail(bob)).toMatchObject([{ id, body: "build it", task: { id, next: "done" } }]);
    expect(await ana.hub.task(id)).toMatchObject({ state: "taken", takenAt: expect.any(String) });
    expect((await bob.member())?.tasks).toEqual([id]);
    // To another's token, a direct task is as one that does not exist.
    for (const refused of [() => end(cy, id, "done"), () => pass(cy, id, "cy"), () => grab(cy, id)]) {
      expect(await failure(refused())).toMatchObject({ exitCode: overHttp ? 2 : 3 });
    }
    expect(await cy.hub.tasks()).toHaveLength(overHttp ? 0 : 1);
    expect((await failure(bob.hub.task(id.slice(0, 6)))).hint).toContain(id);
    expect((await failure(ask(ana, "bop", "x"))).hint).toContain('"bob"');

    for (const text of ["built", "again"]) {
      expect(await end(bob, id, "done", text)).toMatchObject({ state: "done", result: "built" });
    }
    expect(await failure(end(ana, id, "cancel"))).toMatchObject({ exitCode: 3, message: `task ${id} is done` });
    expect(await mail(ana)).toMatchObject([
      { from: "bob", replyTo: id, body: `Task ${id} ("build it") is done: built` },
    ]);
    expect(await ana.hub.tasks()).toEqual([]);
    expect(await ana.hub.tasks({ all: true, name: "bob" })).toMatchObject([{ id }]);
  });

  test("a room's tasks go to the first takers, oldest first, and can be handed on", async () => {
    await using world = await start();
    const { ana, bob, cy } = world;
    for (const { hub, me } of [bob, cy]) await hub.join(me, ["dev"]);
    const [one, two] = [await ask(ana, "dev", "one"), await ask(ana, "dev", "two")];
    expect(await grab(ana)).toBeNull();
    expect(await failure(end(bob, one.id, "done"))).toMatchObject({
      exitCode: 3,
      hint: expect.stringContaining("take"),
    });
    for (const id of [undefined, undefined, one.id]) {
      expect(await grab(bob, id, "retry")).toMatchObject({ id: one.id, owner: "bob", state: "taken" });
    }
    expect(await failure(grab(cy, one.id))).toMatchObject({ exitCode: 3, message: `task ${one.id} is bob's` });
    expect((await mail(cy)).map(({ task }) => task?.next)).toEqual([null, "take"]);
    expect(await heard(bob)).toEqual(["two"]);
    expect(await grab(cy)).toMatchObject({ id: two.id });
    expect(await grab(cy)).toBeNull();

    for (const _ of [1, 2]) expect(await pass(bob, one.id, "cy")).toMatchObject({ owner: "cy", state: "open" });
    expect(await mail(cy)).toMatchObject([
      { body: `Task ${one.id}, asked by ana: one`, task: { id: one.id, next: "done" } },
    ]);
    expect(await heard(ana)).toEqual([`Task ${one.id} ("one") was given to cy.`]);
    expect(await failure(end(bob, one.id, "done"))).toMatchObject({ exitCode: 3 });
    await world.store.join({ name: "pat", human: true }, []);
    await world.store.call(close, { id: one.id, how: "cancel" }, { name: "pat" });
    for (const told of [ana, cy]) expect(await heard(told)).toEqual([`Task ${one.id} ("one") was cancelled.`]);
  });

  test("a task waits for those before it and gets their results, or its asker hears why it will not start", async () => {
    await using world = await start();
    const { ana, bob, cy } = world;
    const [a, b] = [await ask(ana, "bob", "a"), await ask(ana, "bob", "b")];
    const c = await ask(ana, "cy", "c", { after: [a.id, b.id] });
    const d = await ask(ana, "cy", "d", { after: [c.id] });
    const e = await ask(cy, "bob", "e", { after: [d.id] });
    await end(bob, a.id, "done", "x".repeat(3_000));
    expect(await heard(cy)).toEqual([]);
    expect(await failure(grab(cy, c.id))).toMatchObject({ exitCode: 3 });
    expect((await cy.hub.task(c.id)).state).toBe("blocked");
    await end(bob, b.id, "done", "second");
    const [handed, ...more] = await mail(cy);
    expect([handed?.task, more]).toEqual([{ id: c.id, next: "done" }, []]);
    expect(handed?.body).toMatch(/^Task \w+, asked by ana: c\n\n.*x{2000}… \(the rest: .*\n\n.*is done: second$/);
    expect((await cy.hub.task(handed?.id ?? "")).state).toBe("taken");

    await mail(ana);
    await end(cy, c.id, "fail", "no");
    const stopped = (id: string) => expect.stringMatching(`^Task ${id} .* waits for task ${c.id}, which has failed`);
    expect(await heard(ana)).toEqual([`Task ${c.id} ("c") has failed: no`, stopped(d.id)]);
    expect(await heard(cy)).toEqual([stopped(e.id)]);
    expect(await failure(ask(ana, "cy", "f", { after: [c.id] }))).toMatchObject({ exitCode: 3 });
    await ask(ana, "cy", "g", { after: [b.id] });
    expect(await heard(cy)).toEqual([`g\n\nTask ${b.id} ("b") is done: second`]);
  });
});
