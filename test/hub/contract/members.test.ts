import { expect, test } from "bun:test";
import { add } from "../../../src/hub/operations/members.ts";
import { failure, onBothHubs } from "./world.ts";

onBothHubs((start, overHttp) => {
  test("join, notify and leave give the membership afterwards, and decide what is delivered", async () => {
    await using world = await start();
    const { ana, bob } = world;
    await ana.hub.join(ana.me, ["dev", "ops"]);
    expect(await bob.hub.join({ name: "BOB", human: true }, ["ops", "Dev"])).toEqual({
      name: "bob",
      human: true,
      notify: "all",
      rooms: [
        { name: "dev", notify: "all" },
        { name: "ops", notify: "all" },
      ],
    });
    expect((await bob.hub.notify(bob.me, "mentions")).notify).toBe("mentions");
    expect((await bob.hub.notify(bob.me, "all", "ops")).rooms.map(({ notify }) => notify)).toEqual(["mentions", "all"]);
    await ana.send("dev", "unheard");
    await ana.send("dev", "for @bob");
    await ana.send("ops", "heard");
    expect((await bob.hub.leave(bob.me, ["ops"])).rooms).toEqual([{ name: "dev", notify: "mentions" }]);
    await ana.send("ops", "too late");
    expect(await bob.pending()).toEqual(["for @bob", "heard"]);
  });

  test("add brings members into a room and tells each newcomer once, or does nothing at all", async () => {
    await using world = await start();
    const { ana, bob, cy } = world;
    const bring = (room: string, ...names: string[]) => ana.hub.call(add, { room, names }, ana.me);
    expect(await bring("dev", "BOB", "bob", "ana")).toEqual({
      room: "dev",
      added: ["bob", "ana"],
      members: ["ana", "bob"],
    });
    await bob.hub.notify(bob.me, "mentions", "dev");
    expect(await bring("Dev", "bob", "cy")).toEqual({ room: "dev", added: ["cy"], members: ["ana", "bob", "cy"] });
    await ana.send("dev", "hello");
    const told = expect.stringContaining("added you to the room dev");
    expect([await ana.pending(), await bob.pending(), await cy.pending()]).toEqual([[], [told], [told, "hello"]]);

    expect(await failure(bring("ops", "cy", "bobb"))).toMatchObject({
      exitCode: 2,
      hint: expect.stringContaining('"bob"'),
    });
    expect(await failure(bring("bob", "cy"))).toMatchObject({ exitCode: 2, message: '"bob" is a member, not a room' });
    expect(await failure(bring("ops", "dev"))).toMatchObject({ exitCode: 2, message: '"dev" is a room, not a member' });
    expect((await ana.hub.rooms()).map(({ name }) => name)).toEqual(["dev"]);
    expect(await cy.pending()).toHaveLength(2);
  });

  test("rooms from the config are joined on connect", async () => {
    await using world = await start({ members: { ana: { rooms: ["dev"] } } });
    const { ana } = world;
    await ana.hub.leave(ana.me, ["dev"]);
    await ana.read();
    expect((await ana.member())?.rooms).toEqual(["dev"]);
  });

  test("who and rooms show members, mail and activity", async () => {
    await using world = await start();
    const { ana, bob } = world;
    await bob.hub.join(bob.me, ["dev"]);
    const { at } = await ana.send("dev", "hello");
    await bob.hub.report(bob.me, { host: "claude", state: "waiting", reason: "approval" });
    expect(await ana.hub.rooms()).toEqual([{ name: "dev", members: ["bob"], lastPostAt: at }]);
    expect((await ana.hub.who()).map(({ name }) => name)).toEqual(["ana", "bob", "cy"]);
    expect(await ana.hub.who("dev")).toEqual([
      {
        name: "bob",
        human: false,
        online: true,
        listening: false,
        unread: 1,
        waking: 1,
        unseen: 0,
        tasks: [],
        host: "claude",
        state: "waiting",
        reason: "approval",
        since: expect.any(String),
        oldestUnreadAt: at,
        rooms: ["dev"],
        instance: null,
        machine: null,
        remote: false,
        lastSeenAt: expect.any(String),
        activity: { host: "claude", state: "waiting", reason: "approval", since: expect.any(String) },
      },
    ]);
  });

  test("a mistake has the same words, hint and exit code", async () => {
    await using world = await start();
    const { hub, me } = world.ana;
    await world.bob.hub.join(world.bob.me, ["dev"]);
    expect(await failure(hub.who("deb"))).toEqual({
      exitCode: 2,
      message: 'there is no room "deb"',
      hint: expect.stringContaining('"dev"'),
    });
    expect(await failure(hub.join(me, ["bob"]))).toMatchObject({
      exitCode: 2,
      message: '"bob" is a member, not a room',
    });
    expect(await failure(hub.leave(me, ["ops"]))).toMatchObject({ exitCode: 2, message: 'there is no room "ops"' });
    expect(await failure(hub.notify(me, "all", "dev"))).toMatchObject({ exitCode: 2, message: 'ana is not in "dev"' });
  });

  test("a bound session is identified, and one with a token always is", async () => {
    await using world = await start();
    const { hub } = world.ana;
    await hub.bind(["session-1"], "ana");
    expect(await hub.identify(["other", "session-1"])).toBe("ana");
    await hub.bind(["session-1"], undefined);
    expect(await hub.identify(["session-1"])).toBe(overHttp ? "ana" : undefined);
  });

  test("only the hub's own machine can remove, prune and speak as Belay, but a token can tell the people", async () => {
    await using world = await start();
    const { ana, bob } = world;
    await bob.hub.join({ name: "bob", human: true }, []);
    await ana.hub.ack(ana.me, [(await bob.send("ana", "old")).id]);
    const outcome = (call: Promise<unknown>) => call.catch((error) => error.exitCode);
    const outcomes = [
      await outcome(ana.hub.prune({ olderThanMs: 0 })),
      await outcome(ana.hub.remove("cy", { force: true })),
    ];
    const done = [
      { expired: 0, deleted: 1 },
      { name: "cy", kind: "member", dropped: 0 },
    ];
    expect(outcomes).toEqual(overHttp ? [3, 3] : done);
    expect(await ana.hub.tellPeople("notice")).toEqual(["bob"]);
    const told = await (await bob.read({ peek: true })).take(9);
    expect(told).toMatchObject([{ from: overHttp ? "ana" : "belay-alerts", body: "notice" }]);
    expect(await ana.hub.who()).toHaveLength(overHttp ? 3 : 2);
  });
});
