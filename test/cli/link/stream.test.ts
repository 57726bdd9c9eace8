/** A stream that loses, repeats or garbles changes. */
import { expect, test } from "bun:test";
import { cpSync, rmSync } from "node:fs";
import { contents, inStore } from "../../link/stores.ts";
import { linkPair, Machine, Nats } from "../../support/linked.ts";
import { relay } from "../../support/nats-relay.ts";
import { startTeam } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

const [stream, subject] = ["belay-default", "belay.default.changes"];
const idle = /lag: 0 changes to send, 0 to receive/;

test("a machine that has missed changes says so, tells people, and gets its unread mail again", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  await using client = await nats.client();
  const [desk, laptop] = await linkPair(team, nats);
  await laptop.diagnosed(idle);
  await laptop.disconnect();
  await desk.join("cy", "ops");
  await desk.join("ana", "--human");
  await desk.send("ana", "bob", "missed");
  await desk.diagnosed(idle);
  await client.manager.streams.purge(stream);
  await laptop.join("lead", "--human");
  await laptop.connect([nats.url]);
  await laptop.warns(/warning: the stream has dropped changes that this machine never saw \(entr/);
  await laptop.sees("bob", { unread: 1 });
  await laptop.sees("cy", { rooms: ["ops"] });
  await desk.sees("lead", { unread: 1 });
  expect(await desk.inbox("lead")).toEqual([expect.stringContaining("The link on laptop has missed changes")]);
  expect(await laptop.doctor()).toMatch(/\nfault: .* dropped changes/);
  expect(await laptop.json(["hub", "link", "--dismiss"])).toEqual([{ dismissed: 1 }]);
  expect([await laptop.doctor(), await desk.doctor()].join("\n")).not.toMatch(/^fault/m);
});

test("a new machine says that retention has taken the start, and still learns the team", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  await using client = await nats.client();
  const [desk] = await linkPair(team, nats, "--retention", "2s");
  await desk.send("ana", "bob", "old");
  await desk.diagnosed(idle);
  await waitFor("the changes to expire", async () => (await client.manager.streams.info(stream)).state.messages === 0);
  const late = await new Machine(team, "late").connect([nats.url, "--retention", "forever"]);
  await late.warns(/dropped changes/);
  await late.sees("bob", { unread: 1 });
  expect(await late.doctor()).toMatch(/\nnote: .* dropped changes/);
});

test.each([
  ["in the middle", 1],
  ["at the end", 2],
])("a hole %s of the stream is a gap too", async (_, hole) => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  await using client = await nats.client();
  const [desk, laptop] = await linkPair(team, nats);
  await laptop.disconnect();
  const ends: number[] = [];
  for (const body of ["1", "2", "3"]) {
    await desk.send("ana", "bob", body);
    await desk.diagnosed(idle);
    ends.push((await client.manager.streams.info(stream)).state.last_seq);
  }
  await client.manager.streams.deleteMessage(stream, ends[hole] as number);
  await laptop.connect([nats.url]);
  await laptop.warns(new RegExp(`never saw \\(entry ${ends[hole]}\\)`));
  await laptop.sees("bob", { unread: 3 });
});

test("a stream that is replaced is noticed, both while it is shorter and once it is longer", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  await using client = await nats.client();
  const [desk, laptop] = await linkPair(team, nats);
  await laptop.diagnosed(idle);
  await laptop.disconnect();
  await desk.send("ana", "bob", "in the old stream");
  await desk.diagnosed(idle);
  await client.manager.streams.delete(stream);
  await desk.warns(/the stream was replaced/);
  for (const body of ["1", "2", "3", "4"]) await desk.send("ana", "bob", body);
  await desk.diagnosed(idle);
  await laptop.connect([nats.url]);
  await laptop.warns(/the stream was replaced/);
  await laptop.sees("bob", { unread: 5 });
});

test("an entry that the server loses before anyone has read it is reported by its sender, and sent again", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  const [desk, laptop] = await linkPair(team, nats);
  await Promise.all([desk, laptop].map((machine) => machine.disconnect()));
  await nats.stop();
  cpSync(nats.folder, `${team.root}/synced`, { recursive: true });
  await nats.resume();
  using deaf = await relay(nats, (text) => text.replaceAll("CONSUMER.CREATE", "CONSUMER.UNHEARD"));
  await desk.connect([deaf.url]);
  await desk.send("ana", "bob", "lost");
  await desk.diagnosed(/lag: 0 changes to send/);
  await desk.disconnect();
  await nats.stop();
  rmSync(nats.folder, { recursive: true });
  cpSync(`${team.root}/synced`, nats.folder, { recursive: true });
  await nats.resume();
  await desk.connect([nats.url]);
  await desk.warns(/warning: NATS acknowledged entry \d+ of this machine's, and then lost it/);
  await laptop.connect([nats.url]);
  await laptop.sees("bob", { unread: 1 });
  expect(await desk.doctor()).toMatch(/\nfault: .* lost it on every replica/);
});

test("the whole stream published again changes nothing", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  await using client = await nats.client();
  const [desk, laptop] = await linkPair(team, nats);
  await desk.join("bob", "dev");
  await desk.send("ana", "dev", "once");
  await laptop.sees("bob", { unread: 1 });
  await laptop.inbox("bob");
  await laptop.json(["hub", "leave", "dev", "--as", "bob"]);
  await desk.sees("bob", { unread: 0, rooms: [] });
  const before = await inStore(laptop.state, ({ db }) => contents(db));
  const { last_seq } = (await client.manager.streams.info(stream)).state;
  for (let seq = last_seq; seq > 0; seq--) {
    await client.jetstream.publish(subject, (await client.manager.streams.getMessage(stream, { seq }))?.data);
  }
  await desk.join("last");
  await laptop.sees("last");
  const after = await inStore(laptop.state, ({ db }) => contents(db));
  expect({ ...after, names: after.names.filter((name) => !name.startsWith("last")) }).toEqual(before);
});

test("a bad change is set aside with a warning, and blocks neither its batch nor the next", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  await using client = await nats.client();
  const [desk, laptop] = await linkPair(team, nats);
  const receipts = [{ name: "bob", round: 0, state: "pending" }];
  const plain = { type: "message", at: 1, from: "ana", to: "bob", kind: "direct", hops: 0, receipts };
  const good = { ...plain, id: "good00000000", replyTo: null, thread: null, key: null, body: "good" };
  const machine = { id: "elsewhere000", name: "elsewhere" };
  const envelope = (...changes: unknown[]) => JSON.stringify({ v: 1, machine, changes });
  const bad = [
    "",
    "\u001b[2Jnot JSON",
    JSON.stringify({ v: 2, machine, changes: [good] }),
    envelope({ ...good, from: "../\u001b[2J" }, { type: "later" }, null, good),
    envelope({ ...good, at: 2 }),
    envelope({ ...good, id: "twice0000000", receipts: [...receipts, ...receipts] }),
    envelope({ type: "member", name: "belay-alerts", member: "", value: "belay-alerts", stamp: 1 }),
  ];
  for (const text of bad) await client.jetstream.publish(subject, text);
  client.connection.publish("belay.default.presence", "junk");
  await desk.send("ana", "bob", "next");
  await laptop.sees("bob", { unread: 2 });
  expect(await laptop.inbox("bob")).toEqual(["good", "next"]);
  expect(laptop.link.stderr.match(/warning: entry \d+ of the stream was set aside/g)).toHaveLength(bad.length);
  expect(laptop.link.stderr).toMatch(/has version 2.*upgrade/);
  expect(laptop.link.stderr).not.toContain("\u001b");
  expect(await laptop.doctor()).toMatch(/\nfault: .*set aside.*and 6 more/);

  // Stands for an upgrade: what was kept can now be read.
  await laptop.disconnect();
  const readable = Buffer.from(envelope({ ...good, id: "later0000000", body: "understood later" }));
  await inStore(laptop.state, ({ db }) =>
    db.write(() => db.run("UPDATE link_problems SET bytes = ? WHERE id = 3", readable)),
  );
  await laptop.connect([nats.url]);
  expect(await laptop.inbox("bob")).toEqual(["understood later"]);
  expect(await laptop.doctor()).toMatch(/and 5 more/);
});

test("a store restored from a backup gets back what it had sent, and what it sends next is not taken for a repeat", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  const [desk, laptop] = await linkPair(team, nats);
  await desk.disconnect();
  cpSync(desk.state, `${team.root}/backup`, { recursive: true });
  await desk.connect([nats.url]);
  await desk.send("ana", "bob", "after the backup");
  await laptop.sees("bob", { unread: 1 });
  await desk.disconnect();
  rmSync(desk.state, { recursive: true });
  cpSync(`${team.root}/backup`, desk.state, { recursive: true });
  await desk.send("ana", "bob", "after the restore");
  await desk.connect([nats.url]);
  await Promise.all([desk, laptop].map((machine) => machine.sees("bob", { unread: 2 })));
});

test("a store that cannot delete what it has sent does not send it again and again", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  await using client = await nats.client();
  const [desk, laptop] = await linkPair(team, nats);
  await Promise.all([desk.diagnosed(idle), laptop.diagnosed(idle)]);
  const length = async () => (await client.manager.streams.info(stream)).state.last_seq;
  const before = await length();
  const alter = (sql: string) => inStore(desk.state, ({ db }) => db.exec(sql));
  await alter("CREATE TRIGGER jam BEFORE DELETE ON link_queue BEGIN SELECT RAISE(ABORT, 'jammed'); END");
  await desk.send("ana", "bob", "once");
  await desk.warns(/cannot send changes: jammed/);
  await alter("DROP TRIGGER jam");
  await desk.diagnosed(idle);
  expect(await length()).toBe(before + 1);
});
