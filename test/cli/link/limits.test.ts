/** Servers and accounts that refuse a link's first request for a stream or consumer. */
import { expect, test } from "bun:test";
import { expectError } from "../../support/expect.ts";
import { linkPair, Machine, Nats } from "../../support/linked.ts";
import { relay } from "../../support/nats-relay.ts";
import { startTeam, type Team } from "../../support/team.ts";

function startLimited(team: Team, server: string, account: string): Promise<Nats> {
  return Nats.start(
    team,
    `jetstream { store_dir: "${team.root}/nats", ${server} }
     accounts { TEAM { users [{ user: belay, password: made-up }], jetstream { ${account} } } }
     no_auth_user: belay`,
  );
}

test.each([
  ["the server limits unacknowledged messages", "limits { max_ack_pending: 1 }", ""],
  ["the account limits unacknowledged messages", "", "max_ack_pending: 5"],
  ["the server limits a pull's batch", "limits { max_request_batch: 2 }", ""],
  ["the account may store nothing in memory", "", "max_mem: 0, max_file: 100M"],
])("mail gets through when %s", async (_, server, account) => {
  await using team = await startTeam();
  const nats = await startLimited(team, server, account);
  const [desk, laptop] = await linkPair(team, nats);
  await laptop.disconnect();
  const bodies = Array.from({ length: 8 }, (_, index) => `message ${index}`);
  for (const body of bodies) await desk.send("ana", "bob", body);
  await laptop.connect([nats.url]);
  await laptop.sees("bob", { unread: bodies.length });
  expect(await laptop.inbox("bob")).toEqual(bodies);
});

test("an account that requires a size limit is told what stream to make, and that stream works", async () => {
  await using team = await startTeam();
  const nats = await startLimited(team, "", "max_bytes_required: true");
  const refused = await new Machine(team, "first").start(["hub", "link", nats.url]).done;
  expectError(refused, 3, "max bytes");
  expect(refused.stderr).toContain("make it yourself, with the one subject belay.default.changes");
  await using client = await nats.client();
  await client.manager.streams.add({ name: "belay-default", subjects: ["belay.default.changes"], max_bytes: 2 ** 20 });
  const [desk, laptop] = await linkPair(team, nats, "--retention", "1h");
  await desk.send("ana", "bob", "hello");
  await laptop.sees("bob", { unread: 1 });
});

// The first requests are sent under another name, so the real server answers them as it answers the loser of a race.
test.each([
  ["the subject is taken", "", ["INFO", "CREATE"]],
  ["the account has all its streams", "max_streams: 1", ["INFO", "CREATE"]],
  ["the name is taken", "", ["INFO"]],
])("a link that loses the race to make the stream uses it, when told that %s", async (_, account, requests) => {
  await using team = await startTeam();
  const nats = await startLimited(team, "", account);
  const desk = await new Machine(team, "desk").connect([nats.url]);
  await desk.join("ana");
  const waiting = new Set(requests);
  using front = await relay(nats, (text) => {
    const request = /STREAM\.(\w+)/.exec(text)?.[1] ?? "";
    return waiting.delete(request) ? text.replaceAll("belay-default", "belay-unknown") : text;
  });
  const laptop = await new Machine(team, "laptop").connect([front.url, "--retention", "1h"]);
  expect([...waiting]).toEqual([]);
  expect(laptop.link.json).toMatchObject([{ stream: "belay-default", retentionMs: 3_600_000 }]);
  await laptop.sees("ana");
  expect(await laptop.disconnect()).toMatchObject({ code: 0, stderr: "" });
});

test("a subject that a stranger's stream has taken is refused, with the way out", async () => {
  await using team = await startTeam();
  const nats = await Nats.start(team);
  await using client = await nats.client();
  await client.manager.streams.add({ name: "audit", subjects: ["belay.default.>"] });
  const refused = await new Machine(team, "desk").start(["hub", "link", nats.url]).done;
  expectError(refused, 3, "subjects overlap");
  expect(refused.stderr).toContain("take belay.default.changes out of the other stream's subjects");
});
