import { expect, test } from "bun:test";
import { leaseMs } from "../../../src/hub/limits.ts";
import type { LocalHub } from "../../../src/hub/local/local-hub.ts";
import { agentStates, basicStates } from "../../../src/hub/states.ts";
import { membersHere, newsOf } from "../../../src/link/presence.ts";
import { failure, onBothHubs } from "./world.ts";

const host = "claude";

function age({ db }: LocalHub, ms: number) {
  return db.write(() => db.run("UPDATE names SET seen_at = seen_at - ?1, state_at = state_at - ?1", ms));
}

onBothHubs((start) => {
  test("every state comes back exact, whatever its reason, and only basic ones are stored or in activity", async () => {
    await using world = await start();
    const { ana, store } = world;
    expect(await ana.member()).toMatchObject({ host: null, state: null, activity: null });
    for (const state of agentStates) {
      for (const reason of [undefined, "401", "failed", "failed: a test", "unknown: x", "waiting: y"]) {
        await ana.hub.report(ana.me, { host, state, reason });
        const member = await ana.member();
        expect(member).toMatchObject({ host, state, reason: reason ?? null });
        const basic = state === "unknown" ? null : state === "failed" ? "waiting" : state;
        expect(member?.activity?.state ?? null).toBe(basic);
        expect([null, ...basicStates]).toContain(basic);
        expect(store.db.get<object>("SELECT state FROM names WHERE name = 'ana'")).toEqual({ state: basic });
        expect(membersHere(store).find(({ name }) => name === "ana")?.state).toBe(basic);
      }
    }
  });

  test("a live state lapses unless it is repeated or its name listens, and a repeat is no news", async () => {
    await using world = await start();
    const { ana, bob, cy, store } = world;
    await ana.hub.report(ana.me, { host, state: "working" });
    await bob.hub.report(bob.me, { host, state: "idle" });
    await bob.read({ stream: { key: "k", instance: null } });
    await cy.hub.report(cy.me, { host, state: "dead" });
    await age(store, leaseMs / 2);
    const [before, news] = [await ana.member(), newsOf(membersHere(store))];
    await ana.hub.reportAll([
      { name: "nobody", host, state: "idle" },
      { name: "ANA", host, state: "working" },
    ]);
    expect((await ana.member())?.since).toBe(before?.since as string);
    expect(newsOf(membersHere(store))).toBe(news);
    await age(store, leaseMs / 2 + 1);
    expect(await ana.member()).toMatchObject({ state: "working", online: true });
    await age(store, leaseMs / 2);
    expect(await ana.hub.who()).toMatchObject([
      { state: "unknown", host, activity: null, online: false },
      { state: "idle", online: true },
      { state: "dead", online: false },
    ]);
    expect(membersHere(store).find(({ name }) => name === "ana")).toMatchObject({ host, state: null });
  });

  test("a stored time that is no date spoils nobody's listing", async () => {
    await using world = await start();
    const { ana, store } = world;
    await ana.hub.report(ana.me, { host, state: "dead" });
    await store.db.write(() => store.db.run("UPDATE names SET state_at = 9000000000000000"));
    const since = "1970-01-01T00:00:00.000Z";
    expect(await ana.member()).toMatchObject({ since, activity: { since } });
  });

  test("a change between failed and waiting moves since", async () => {
    await using world = await start();
    const { ana, store } = world;
    await ana.hub.report(ana.me, { host, state: "waiting" });
    await age(store, 5_000);
    const before = await ana.member();
    await ana.hub.report(ana.me, { host, state: "failed" });
    expect((await ana.member())?.since).not.toBe(before?.since as string);
  });

  test("a name that has an agent cannot become a person, even once it says that it has ended", async () => {
    await using world = await start();
    const { hub, me } = world.ana;
    const person = { ...me, human: true };
    for (const state of ["working", "unknown", "ended"] as const) {
      await hub.report(me, { host, state });
      for (const attempt of [
        () => hub.join(person, ["dev"]),
        () => hub.send(person, { to: "bob", body: "hi" }),
        () => hub.read(person),
      ]) {
        expect(await failure(attempt())).toMatchObject({
          exitCode: 3,
          message: expect.stringContaining("an agent's name"),
        });
      }
    }
    expect(await world.ana.member()).toMatchObject({ human: false, rooms: [] });
  });
});
