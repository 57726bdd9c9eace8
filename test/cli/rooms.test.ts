import { expect, test } from "bun:test";
import { expectError } from "../support/expect.ts";
import { startTeam, type Team } from "../support/team.ts";
import { numbered } from "../support/wait.ts";

async function inRoom(room: string, names: string[]): Promise<Team> {
  const team = await startTeam();
  for (const name of names) await team.ok(["hub", "join", room, "--as", name]);
  return team;
}

const owed = ({ receipts }: { receipts: { name: string }[] }) => receipts.map(({ name }) => name);

test("a post is owed to those in the room when it is sent, but not to its sender", async () => {
  await using team = await inRoom("dev", ["ana", "bob", "cy"]);
  expect(await team.send("ana", "#dev", "first")).toMatchObject({ to: "dev", kind: "room" });
  await team.ok(["hub", "leave", "aro:dev", "--as", "cy"]);
  await team.ok(["hub", "join", "DEV", "--as", "dee"]);
  expect(owed(await team.send("ana", "dev", "second"))).toEqual(["bob", "dee"]);
  expect(await team.inbox("cy")).toEqual(["first"]);
  expect(await team.inbox("ana")).toEqual([]);
  expect(await team.json(["hub", "rooms"])).toMatchObject([{ name: "dev", members: ["ana", "bob", "dee"] }]);
  expect((await team.json(["hub", "who", "dev"])).map(({ name }) => name)).toEqual(["ana", "bob", "dee"]);
});

test("a post that nobody is owed is stored, with a warning", async () => {
  await using team = await inRoom("dev", ["ana"]);
  const result = await team.ok(["send", "dev", "anyone?", "--as", "ana"], { env: { NODE_ENV: "test" } });
  expect(result.stderr).toContain("warning: nobody is owed");
  expect(await team.json(["hub", "log", "dev"])).toHaveLength(1);
});

test("members and rooms share one namespace", async () => {
  await using team = await inRoom("dev", ["ana"]);
  expectError(await team.belay(["hub", "join", "ana", "--as", "bob"]), 2, "is a member, not a room");
  expectError(await team.belay(["hub", "join", "--as", "Dev"]), 2, "is a room, not a member");
  expectError(await team.belay(["hub", "leave", "deb", "--as", "ana"]), 2, 'did you mean "dev"');
  expectError(await team.belay(["inbox", "--as", "anna"]), 2, 'did you mean "ana"');
});

test("a member who is silent for a day is still a member, and gets it all", async () => {
  await using team = (await inRoom("dev", ["ana", "bob"])).useClock();
  await team.sendAll("ana", "dev", numbered(2));
  team.skip("1d");
  await team.inbox("ana");
  expect(await team.json(["hub", "prune", "--stale", "1h", "--older-than", "1h"])).toEqual([
    { expired: 1, deleted: 0 },
  ]);
  await team.send("ana", "dev", "3");
  expect(await team.member("bob")).toMatchObject({ online: false, listening: false, unread: 3, rooms: ["dev"] });
  expect(await team.inbox("bob")).toEqual(numbered(3));
  expect(await team.member("bob")).toMatchObject({ online: true, unread: 0 });
});

test("a person who asks in a room that they never joined gets the answers, and joins no other room", async () => {
  await using team = await inRoom("dev", ["bob"]);
  await team.ok(["hub", "join", "infra", "--as", "bob"]);
  await team.send("ops-human-1", "dev", "status?");
  await team.send("bob", "dev", "green");
  await team.send("bob", "infra", "elsewhere");
  expect(await team.inbox("ops-human-1")).toEqual(["green"]);
  expect(await team.member("ops-human-1")).toMatchObject({ human: true, rooms: ["dev"] });
});

test("a mention brings a person into a room, but not an agent, and an address is no mention", async () => {
  await using team = await inRoom("dev", ["bob"]);
  await team.ok(["hub", "join", "--human", "--as", "ana"]);
  await team.ok(["hub", "join", "--as", "cy"]);
  expect(owed(await team.send("bob", "dev", "mail me@ana or @anastasia, and @cy"))).toEqual([]);
  expect(owed(await team.send("bob", "dev", "over to you, @Ana."))).toEqual(["ana"]);
  expect(owed(await team.send("bob", "dev", "more"))).toEqual(["ana"]);
});

test("an agent that posts from outside gets the replies to that post, and no more", async () => {
  await using team = await inRoom("dev", ["ana", "bob"]);
  const question = await team.send("cy", "dev", "question");
  const answer = await team.send("ana", "dev", "answer", "--reply-to", question.id);
  await team.send("bob", "dev", "aside", "--reply-to", answer.id);
  await team.send("bob", "dev", "chatter");
  expect(await team.inbox("cy")).toEqual(["answer"]);
  expect((await team.member("cy")).rooms).toEqual([]);
  const thread = await team.json(["hub", "log", "--thread", answer.id]);
  expect(thread.map(({ body }) => body)).toEqual(["question", "answer", "aside"]);
});

test("notify mentions --default lets through only what is meant for me, and a room can be allowed", async () => {
  await using team = await inRoom("dev", ["ana", "bob"]);
  for (const name of ["ana", "bob"]) await team.ok(["hub", "join", "infra", "--as", name]);
  await team.ok(["hub", "notify", "mentions", "--default", "--as", "bob"]);
  await team.ok(["hub", "notify", "all", "infra", "--as", "bob"]);
  const post = await team.send("bob", "dev", "mine");
  await team.sendAll("ana", "dev", ["chatter", "@bobby", "see this, @bob"]);
  await team.send("ana", "dev", "reply", "--reply-to", post.id);
  await team.send("ana", "bob", "direct");
  await team.send("ana", "infra", "allowed");
  expect(await team.inbox("bob")).toEqual(["see this, @bob", "reply", "direct", "allowed"]);
  expect(await team.json(["hub", "log", "dev"])).toHaveLength(5);
});

test("rooms in the config are rejoined on connect", async () => {
  await using team = await startTeam(["bob"]);
  team.configure('\ufeff# ours\r\n\r\n[Members.Ana]\r\nrooms = ["#dev", "infra"] # both\r\n');
  await team.send("ana", "bob", "hello");
  await team.ok(["hub", "leave", "dev", "--as", "ana"]);
  expect((await team.member("ana")).rooms).toEqual(["infra"]);
  await team.inbox("ana");
  expect((await team.member("ana")).rooms).toEqual(["dev", "infra"]);
});

test("remove refuses a name with pending mail unless forced, and keeps its history", async () => {
  await using team = await inRoom("dev", ["ana", "bob"]);
  await team.send("bob", "dev", "from bob");
  await team.send("ana", "bob", "unread");
  expectError(await team.belay(["hub", "remove", "bob"]), 3, "1 pending message", "--force");
  expect(await team.json(["hub", "remove", "bob", "--force"])).toEqual([{ name: "bob", kind: "member", dropped: 1 }]);
  expectError(await team.belay(["send", "bob", "x", "--as", "ana"]), 2, "nobody is named");
  expectError(await team.belay(["hub", "remove", "dev"]), 3, "1 pending message");
  await team.ok(["hub", "remove", "dev", "--force"]);
  expect(await team.json(["inbox", "--as", "ana"])).toMatchObject([{ from: "bob", to: "dev", body: "from bob" }]);
  await team.ok(["hub", "join", "--as", "bob"]);
  expect(await team.member("bob")).toMatchObject({ unread: 0, rooms: [] });
});
