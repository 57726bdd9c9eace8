import { expect, test } from "bun:test";
import { SupersededError } from "../../../src/hub/errors.ts";
import { waitFor } from "../../support/wait.ts";
import { bodies, failure, ids, next, onBothHubs } from "./world.ts";

onBothHubs((start) => {
  test("taking marks nothing, and settling marks only what was taken", async () => {
    await using world = await start();
    const { ana, bob } = world;
    for (const body of ["1", "2", "3"]) await ana.send("bob", body);
    const reader = await bob.read();
    const batch = await reader.take(2);
    expect(bodies(batch)).toEqual(["1", "2"]);
    expect(await bob.pending()).toEqual(["1", "2", "3"]);
    await reader.settle(ids(batch).slice(0, 1));
    expect(bodies(await reader.take(9))).toEqual(["2", "3"]);
  });

  test("a claim hides one sender's mail from other readers until it is given up", async () => {
    await using world = await start();
    const { ana, bob, cy } = world;
    const first = await ana.send("bob", "ana 1");
    await cy.send("bob", "cy 1");
    await ana.send("bob", "ana 2");
    const [one, two] = [await bob.read(), await bob.read()];
    await one.take(2);
    expect(await two.take(9)).toEqual([]);
    expect(await two.heldBack()).toBe(true);
    await one.settle([], [first.id]);
    const freed = await next(two);
    expect(bodies(freed)).toEqual(["cy 1"]);
    await two.settle(ids(freed));
    await one.close();
    expect(bodies(await two.take(9))).toEqual(["ana 1", "ana 2"]);
    expect(await two.heldBack()).toBe(false);
  });

  test("a waiting reader is woken by mail, by its signal and by being closed", async () => {
    await using world = await start();
    const reader = await world.bob.read();
    const coming = next(reader);
    await world.ana.send("bob", "wake up");
    await reader.settle(ids(await coming));
    for (const stop of ["signal", "close"]) {
      await reader.take(1);
      const controller = new AbortController();
      const waiting = reader.changed(controller.signal);
      await (stop === "signal" ? controller.abort() : reader.close());
      await waiting;
    }
    expect(bodies(await coming)).toEqual(["wake up"]);
  });

  test("a peeking reader gives each message once, and again if it is requeued", async () => {
    await using world = await start();
    const { ana, bob } = world;
    const { id } = await ana.send("bob", "1");
    const reader = await bob.read({ peek: true });
    expect(bodies(await reader.take(9))).toEqual(["1"]);
    await ana.send("bob", "2");
    expect(bodies(await reader.take(9))).toEqual(["2"]);
    await bob.hub.ack(bob.me, [id]);
    await bob.hub.requeue(bob.me, [id]);
    expect(bodies(await next(reader))).toEqual(["1"]);
    expect(await reader.take(9)).toEqual([]);
  });

  test("a backlog reader leaves later mail", async () => {
    await using world = await start();
    await world.ana.send("bob", "before");
    const reader = await world.bob.read({ backlogOnly: true });
    await world.ana.send("bob", "after");
    expect(bodies(await reader.take(9))).toEqual(["before"]);
  });

  test("a reader of replies gets only those, and others leave them to it", async () => {
    await using world = await start();
    const { ana, bob } = world;
    const { id } = await ana.send("bob", "may I?");
    const waiting = await ana.read({ repliesTo: id });
    await bob.send("ana", "unrelated");
    await bob.send("ana", "yes", { replyTo: id });
    expect(bodies(await (await ana.read()).take(9))).toEqual(["unrelated"]);
    expect(bodies(await next(waiting))).toEqual(["yes"]);
    expect(await failure(ana.read({ repliesTo: "nothing" }))).toMatchObject({ exitCode: 2 });
  });

  test("a name has one stream, which only the same key takes over", async () => {
    await using world = await start();
    const { bob } = world;
    const first = await bob.read({ stream: { key: "a", instance: "s.1" } });
    expect(await bob.member()).toMatchObject({ listening: true, instance: "s.1" });
    expect(await failure(bob.read({ stream: { key: "b", instance: null } }))).toMatchObject({
      exitCode: 3,
      message: '"bob" already has a live watcher, held by instance s.1',
    });
    await first.take(1);
    expect(await first.superseded()).toBe(false);
    const second = await bob.read({ stream: { key: "a", instance: "s.2" } });
    await waitFor("the takeover to show", () => first.superseded());
    expect(await first.take(1).catch((error) => error)).toBeInstanceOf(SupersededError);
    await first.close();
    expect(await bob.member()).toMatchObject({ listening: true, instance: "s.2" });
    await second.close();
    expect(await bob.member()).toMatchObject({ listening: false, instance: null });
  });

  test("removing a name ends its reader", async () => {
    await using world = await start();
    const waiting = failure(next(await world.bob.read({ stream: { key: "a", instance: null } })));
    await world.store.remove("bob", { force: false });
    expect(await waiting).toMatchObject({ exitCode: 3, message: expect.stringContaining("has been removed") });
  });

  test("an offer is seen when its marker shows, and comes again when it does not", async () => {
    await using world = await start();
    const { ana, bob } = world;
    const [one, two] = [await ana.send("bob", "1"), await ana.send("bob", "2")];
    const reader = await bob.read();
    const offers = (await reader.take(9)).map(({ id, body }) => ({
      id,
      marker: `m${body}`,
      session: "s",
      via: "hook",
    }));
    await reader.offer(offers);
    await reader.settle([one.id, two.id]);
    expect(await bob.hub.unconfirmed(bob.me)).toEqual(offers.map((offer) => ({ ...offer, at: expect.any(Number) })));
    expect(await bob.hub.confirm(bob.me, ["m1", "stray"])).toEqual([one.id]);
    expect(await bob.hub.redeliver(bob.me, ["m1", "m2"])).toEqual([two.id]);
    expect([await bob.state(one.id), await bob.state(two.id)]).toEqual(["seen", "pending"]);
  });

  test("mail in a loop wakes nobody until a person steps in", async () => {
    await using world = await start({ hub: { max_hops: 1 } });
    const { ana, bob } = world;
    await ana.hub.report(ana.me, { host: "codex", state: "idle" });
    await bob.hub.ack(bob.me, [(await ana.send("bob", "ping")).id]);
    await bob.send("ana", "pong");
    const reader = await ana.read({ waking: true });
    expect(await reader.take(9)).toEqual([]);
    await ana.hub.resetHops(ana.me, "tool");
    expect(await ana.member()).toMatchObject({ unread: 1, waking: 0 });
    await ana.hub.resetHops(ana.me, "person");
    expect(bodies(await next(reader))).toEqual(["pong"]);
  });
});
