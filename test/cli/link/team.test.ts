import { expect, test } from "bun:test";
import { inStore } from "../../link/stores.ts";
import { expectError } from "../../support/expect.ts";
import { linkPair, Machine, Nats } from "../../support/linked.ts";
import { startTeam } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

test("rooms, mail and receipts cross, and a question gets its answer from another machine", async () => {
  await using team = await startTeam();
  const [desk, laptop] = await linkPair(team, await Nats.start(team));
  expect(desk.link.json).toEqual([
    {
      url: expect.stringMatching(/^nats:/),
      team: "default",
      machine: "desk",
      stream: "belay-default",
      replicas: 1,
      retentionMs: null,
    },
  ]);
  await laptop.join("bob", "dev");
  await desk.sees("bob", { rooms: ["dev"] });
  const watcher = laptop.start(["watch", "--as", "bob", "--owner", "none", "--json"]);
  const asking = desk.start(["send", "dev", "may I merge?", "--as", "ana", "--wait", "60s", "--json"]);
  await watcher.waitForLines(1);
  const [question] = watcher.json;
  const answer = await laptop.send("bob", "dev", "yes", "--reply-to", question.id);
  expect((await asking.done).json).toMatchObject([{ id: answer.id, at: answer.at, body: "yes", replyTo: question.id }]);
  await Promise.all([desk.sees("bob", { unread: 0 }), laptop.sees("ana", { unread: 0 })]);
  for (const machine of [desk, laptop]) {
    const receipts = [{ name: "bob", state: "delivered" }];
    expect(await machine.json(["hub", "show", question.id])).toEqual([{ ...question, receipts }]);
    expect(await machine.json(["hub", "log", "--thread", answer.id])).toHaveLength(2);
    expect(await machine.disconnect()).toMatchObject({ code: 0, stderr: "" });
  }
});

test("who says where each member is and how it is doing, and stops vouching for a machine that has gone", async () => {
  await using team = await startTeam();
  const [desk, laptop] = await linkPair(team, await Nats.start(team));
  await laptop.start(["watch", "--as", "bob", "--owner", "none"]);
  await inStore(laptop.state, (hub) =>
    hub.report({ name: "bob" }, { host: "codex", state: "waiting", reason: "approval" }),
  );
  const activity = { host: "codex", state: "waiting", reason: "approval" };
  await desk.sees("bob", { machine: "laptop", remote: true, online: true, listening: true, instance: null, activity });
  const need = { name: "bob", machine: "laptop", detail: null, where: null, answerable: false };
  expect((await desk.start(["needs", "--json"]).done).json).toMatchObject([need]);
  await desk.sees("ana", { machine: "desk", remote: false, online: true, listening: false });
  expect((await desk.start(["hub", "who"]).done).stdout).toMatch(
    /MACHINE\n.*desk\nbob +codex, waiting +listening .* laptop\n/,
  );
  await desk.diagnosed(
    /ok: .*desk to the team default is connected.*lag: 0 changes to send, 0 to receive\nok: in touch with laptop/,
  );
  await laptop.disconnect();
  await desk.sees("bob", { machine: "laptop", online: false, listening: false, activity });
  expect(await laptop.doctor()).toMatch(/^fault: .* is not running/);
});

test("a body at the limit gets through, however much JSON swells it and however small the server's limit", async () => {
  await using team = await startTeam();
  const sent = ["\u0001".repeat(1024 * 1024), `\ufeff${"é".repeat(524_286)}\0`, "after"];
  for (const [name, config] of Object.entries({ usual: "", small: "max_payload: 64KB" })) {
    const nats = await Nats.start(team, config);
    const [from, to] = [new Machine(team, `${name}-1`), new Machine(team, `${name}-2`)];
    await Promise.all([from.connect([nats.url]), to.connect([nats.url]), from.join("bob")]);
    for (const body of sent) await from.send("ana", "bob", body);
    await to.sees("bob", { unread: 3 });
    expect((await to.inbox("bob")).map((body, index) => body === sent[index])).toEqual([true, true, true]);
  }
});

test("commands work with NATS away, doctor shows the lag, and everything goes once it is back", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  const [desk, laptop] = await linkPair(team, nats);
  await nats.stop();
  await laptop.disconnect();
  laptop.link = laptop.start(["hub", "link", nats.url]);
  for (const body of ["1", "2"]) await desk.send("ana", "bob", body);
  await desk.diagnosed(/^fault: .* not connected: cannot reach nats:.*lag: [2-9] changes to send \(the oldest from/);
  await laptop.warns(/warning: cannot reach nats:.*\n.*goes on trying/);
  await nats.resume();
  await laptop.sees("bob", { unread: 2 });
  expect(await laptop.inbox("bob")).toEqual(["1", "2"]);
  await desk.diagnosed(/^ok: .*lag: 0 changes to send, 0 to receive/);
});

test("a new machine catches up, brings its names, and keeps its earlier mail to itself", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  const [desk, laptop] = await linkPair(team, nats);
  await desk.send("ana", "bob", "shared");
  const late = new Machine(team, "late");
  await late.join("cy", "ops");
  const old = await late.send("cy", "cy", "private");
  await late.connect([nats.url]);
  await late.sees("bob", { unread: 1 });
  expect(await late.inbox("cy")).toEqual(["private"]);
  await late.send("cy", "bob", "reply", "--reply-to", old.id);
  await laptop.sees("bob", { unread: 2 });
  await laptop.sees("cy", { rooms: ["ops"], machine: "late" });
  expect([await laptop.log(), await late.log()]).toEqual([
    ["shared", "reply"],
    ["private", "shared", "reply"],
  ]);
});

test("teams are separate streams, and a store is in one team with one link until it leaves", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  const [desk, laptop] = await linkPair(team, nats, "--team", "Shop");
  const other = await new Machine(team, "other").connect([nats.url, "--team", "bank"]);
  await other.join("cy");
  expectError(await desk.start(["hub", "link", nats.url, "--team", "shop"]).done, 3, "already running");
  expectError(await desk.start(["hub", "unlink"]).done, 3, "already running");
  await desk.disconnect();
  expectError(await desk.start(["hub", "link", nats.url, "--team", "bank"]).done, 3, 'the team "shop"', "hub unlink");
  await desk.send("ana", "bob", "unsent");
  expectError(await desk.start(["hub", "unlink"]).done, 3, "has yet to get 1 change");
  expect(await desk.json(["hub", "unlink", "--force"])).toEqual([{ team: "shop", unsent: 1 }]);
  expect([await desk.doctor(), await desk.log()]).toEqual(["", ["unsent"]]);
  await desk.connect([nats.url, "--team", "bank"]);
  await other.sees("ana");
  expect((await laptop.json(["hub", "who"])).map(({ name }) => name)).toEqual(["ana", "bob"]);
  expect([await laptop.log(), await other.log()]).toEqual([[], []]);
});

test("retention is set when asked and left alone when not, and what NATS cannot do is refused", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  await using client = await nats.client();
  const desk = new Machine(team, "desk");
  for (const [flags, hours] of [
    [["--retention", "2h"], 2],
    [[], 2],
    [["--retention", "Forever"], 0],
  ] as const) {
    await (await desk.connect([nats.url, ...flags])).disconnect();
    expect((await client.manager.streams.info("belay-default")).config.max_age).toBe(hours * 3600e9);
  }
  const refused = (url: string, ...flags: string[]) =>
    new Machine(team, "new").start(["hub", "link", url, ...flags]).done;
  expectError(await refused(nats.url, "--team", "big", "--replicas", "3"), 3, "no cluster", "--replicas");
  expectError(await refused(nats.url, "--replicas", "3"), 3, "--replicas");
  expectError(await refused(nats.url, "--team", "a.b"), 2, "a team is");
  await client.manager.streams.add({ name: "belay-theirs", subjects: ["orders"] });
  expectError(await refused(nats.url, "--team", "theirs"), 3, "left untouched");
  expectError(await refused((await Nats.start(team, "jetstream: false")).url), 3, "--jetstream");
});

test("an entry is acknowledged only once it is stored", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  await using client = await nats.client();
  const [desk, laptop] = await linkPair(team, nats);
  await laptop.disconnect();
  await desk.send("ana", "bob", "held");
  await desk.disconnect();
  const { last_seq } = (await client.manager.streams.info("belay-default")).state;
  const acknowledged: number[] = [];
  // The sixth word of an acknowledgement's subject is the entry's number.
  client.connection.subscribe("$JS.ACK.>", {
    callback: (_, { subject }) => void acknowledged.push(Number(subject.split(".")[5])),
  });
  await client.connection.flush();
  const alter = (sql: string) => inStore(laptop.state, ({ db }) => db.exec(sql));
  await alter("CREATE TRIGGER jam BEFORE INSERT ON messages BEGIN INSERT INTO absent VALUES (1); END");
  await laptop.connect([nats.url]);
  await laptop.warns(/cannot receive changes/);
  expect(acknowledged).not.toContain(last_seq);
  await alter("DROP TRIGGER jam");
  await laptop.sees("bob", { unread: 1 });
  await waitFor("the acknowledgement", () => acknowledged.includes(last_seq));
});
