import { expect, test } from "bun:test";
import type { Hub, LogQuery } from "../../../src/hub/hub.ts";
import { bodyBytesMax } from "../../../src/hub/limits.ts";
import { numbered } from "../../support/wait.ts";
import { bodies, failure, onBothHubs } from "./world.ts";

const logged = async (hub: Hub, query: LogQuery) => bodies(await Array.fromAsync(hub.log(query)));

onBothHubs((start) => {
  test("send gives the message and who is owed it, and show gives the same", async () => {
    await using world = await start();
    const { ana, bob, cy } = world;
    await bob.hub.join(bob.me, ["dev"]);
    const question = await ana.send("DEV", "why?");
    const answer = await cy.send("dev", "because", { replyTo: question.id });
    expect(answer).toEqual({
      id: expect.any(String),
      at: expect.stringMatching(/^\d{4}-.*Z$/),
      from: "cy",
      to: "dev",
      kind: "room",
      body: "because",
      replyTo: question.id,
      receipts: [
        { name: "ana", state: "pending" },
        { name: "bob", state: "pending" },
      ],
    });
    expect(await bob.hub.show(answer.id.toUpperCase())).toEqual(answer);
  });

  test("a person joins a room by sending to it", async () => {
    await using world = await start();
    const { ana, bob } = world;
    await bob.hub.join(bob.me, ["dev"]);
    await ana.hub.send({ name: "ana", human: true }, { to: "dev", body: "hello" });
    expect(await ana.member()).toMatchObject({ human: true, rooms: ["dev"] });
  });

  test("any body comes back unchanged", async () => {
    await using world = await start();
    const texts = [
      "-n",
      "a\r\nb\n\n",
      "\ufeffmark",
      "nul\0\u2028\x1b[2J",
      "漢".repeat(100_000),
      "\x01".repeat(bodyBytesMax),
    ];
    const reader = await world.bob.read({ peek: true });
    for (const text of texts) {
      await world.ana.send("bob", text);
      expect(bodies(await reader.take(9))).toEqual([text]);
    }
    expect(await logged(world.bob.hub, {})).toEqual(texts);
  });

  test("a key stores a retry once, for each sender, and refuses another message", async () => {
    await using world = await start();
    const { ana, bob, cy } = world;
    const first = await ana.send("bob", "once", { key: "k" });
    expect(await ana.send("bob", "once", { key: "k" })).toEqual(first);
    await cy.send("bob", "mine", { key: "k" });
    expect(await failure(ana.send("bob", "other", { key: "k" }))).toMatchObject({ exitCode: 3 });
    expect(await bob.pending()).toEqual(["once", "mine"]);
  });

  test("a bad send is explained, and leaves the good ones beside it be", async () => {
    await using world = await start();
    const { ana, bob } = world;
    const results = await Promise.all([
      failure(ana.send("bobb", "hi")),
      failure(ana.send("bob", " \n")),
      failure(ana.send("bob", "x".repeat(bodyBytesMax + 1))),
      failure(ana.send("bob", "hi", { replyTo: "nothing" })),
      failure(ana.send("belay-alerts", "hi")),
      ana.send("bob", "good"),
    ]);
    expect(results).toMatchObject([
      { exitCode: 2, message: 'nobody is named "bobb"', hint: expect.stringContaining('"bob"') },
      { exitCode: 2, message: "the message is empty" },
      { exitCode: 2, message: "the message is over the limit of 1 MiB" },
      { exitCode: 2, message: 'no message has the id "nothing"' },
      { exitCode: 2 },
      { body: "good" },
    ]);
    expect(await bob.pending()).toEqual(["good"]);
  });

  test("ack and requeue move mail, and one wrong id fails them whole", async () => {
    await using world = await start();
    const { ana, bob } = world;
    const { id } = await ana.send("bob", "hi");
    const own = await bob.send("ana", "back");
    const message = `message ${own.id} is not bob's mail`;
    expect(await failure(bob.hub.ack(bob.me, [id, own.id]))).toMatchObject({ exitCode: 2, message });
    expect(await bob.state(id)).toBe("pending");
    expect(await bob.hub.ack(bob.me, [id])).toEqual([{ id, name: "bob", state: "delivered" }]);
    expect(await bob.hub.requeue(bob.me, [id])).toEqual([{ id, name: "bob", state: "pending" }]);
    expect(await bob.pending()).toEqual(["hi"]);
  });

  test("log filters, and marks nothing", async () => {
    await using world = await start();
    const { ana, bob, cy } = world;
    await bob.hub.join(bob.me, ["dev"]);
    const one = await ana.send("dev", "flaky test & more");
    const two = await cy.send("bob", "a test");
    const three = await bob.send("dev", "fixed", { replyTo: one.id });
    const { hub } = bob;
    expect(await logged(hub, { about: "dev" })).toEqual([one.body, three.body]);
    expect(await logged(hub, { kind: "direct" })).toEqual([two.body]);
    expect(await logged(hub, { about: "cy" })).toEqual([two.body]);
    expect(await logged(hub, { search: "test" })).toEqual([one.body, two.body]);
    expect(await logged(hub, { search: '"flaky test" &' })).toEqual([one.body]);
    expect(await logged(hub, { thread: three.id })).toEqual([one.body, three.body]);
    expect(await logged(hub, { limit: 2 })).toEqual([two.body, three.body]);
    expect(await logged(hub, { after: one.id, before: three.id })).toEqual([two.body]);
    expect(await logged(hub, { since: Date.parse(three.at) + 1 })).toEqual([]);
    expect(await logged(hub, { since: -1e30 })).toHaveLength(3);
    expect(await failure(logged(hub, { about: "nobody" }))).toMatchObject({ exitCode: 2 });
    expect(await bob.pending()).toEqual([one.body, two.body]);
  });

  test("a long log is whole and in order, with a limit too", async () => {
    await using world = await start();
    await world.store.sendAll(numbered(2_500).map((body) => ({ me: { name: "ana" }, draft: { to: "bob", body } })));
    expect(await logged(world.bob.hub, {})).toEqual(numbered(2_500));
    expect(await logged(world.bob.hub, { limit: 1_200 })).toEqual(numbered(1_200, 1_301));
  });

  test("visibleTo hides other people's direct messages", async () => {
    await using world = await start();
    const { ana, cy } = world;
    const secret = await ana.send("bob", "secret");
    await ana.send("cy", "open");
    expect(await logged(cy.hub, { visibleTo: "cy" })).toEqual(["open"]);
    const message = `no message has the id "${secret.id}"`;
    expect(await failure(cy.hub.show(secret.id, { visibleTo: "cy" }))).toMatchObject({ exitCode: 2, message });
  });
});
