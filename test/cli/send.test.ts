import { describe, expect, test } from "bun:test";
import { statSync } from "node:fs";
import { expectError } from "../support/expect.ts";
import { startTeam } from "../support/team.ts";
import { numbered, waitFor } from "../support/wait.ts";

test("bodies come back unchanged in --json", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const bodies = [
    "-n",
    "- item",
    `it's "quoted" $HOME \`x\` \\n`,
    "one\r\ntwo\r\n",
    "trailing\n\n\n",
    "漢字かな".repeat(25_000),
    "\ufeffmarked",
    "nul\0inside",
    "12",
    "\x1b[2J\u009b\u2028\u202e",
    "x".repeat(1024 * 1024),
  ];
  await team.sendAll("ana", "bob", bodies);
  expect(await team.inbox("bob", "--peek")).toEqual(bodies);
  expect((await team.json(["hub", "log"])).map(({ body }) => body)).toEqual(bodies);
  expect((await team.json(["watch", "--as", "bob", "--count", "11"])).map(({ body }) => body)).toEqual(bodies);
});

test("a sent message has the documented fields, and names are matched without case or sigil", async () => {
  await using team = await startTeam(["Ana", "Bob"]);
  expect(await team.send("ANA", "@bob", "hello")).toEqual({
    id: expect.stringMatching(/^[0-9a-z]{12}$/),
    at: expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/),
    from: "Ana",
    to: "Bob",
    kind: "direct",
    body: "hello",
    replyTo: null,
    receipts: [{ name: "Bob", state: "pending" }],
  });
  expect((await team.ok(["hub", "send", "bob", "again", "--as", "ana"])).stdout).toContain("pending for Bob");
});

test("a bad message is refused, and neither it nor its sender is stored", async () => {
  await using team = await startTeam(["bob"]);
  const send = (to: string, input: string | Uint8Array, ...flags: string[]) =>
    team.belay(["send", to, "--as", "ana", ...flags], { input });
  expectError(await send("bob", ""), 2, "empty");
  expectError(await send("bob", " \n"), 2, "empty");
  expectError(await send("bob", "x".repeat(1024 * 1024 + 1)), 2, "1 MiB");
  expectError(await team.shell("yes 2>/dev/null | belay send bob --as ana"), 2, "1 MiB");
  expectError(await send("bob", new Uint8Array([0x61, 0xff])), 2, "UTF-8");
  expectError(await send("bbo", "x"), 2, 'nobody is named "bbo"', 'did you mean "bob"');
  expectError(await send("b b", "x"), 2, "1 to 64 letters");
  expectError(await send("b".repeat(65), "x"), 2, "1 to 64 letters");
  expectError(await send("bob", "x", "--reply-to", "nope"), 2, 'no message has the id "nope"');
  expectError(await send("bob", "x", "--as", "belay-alerts"), 2, "Belay's own notices");
  expect(await team.json(["hub", "log"])).toEqual([]);
  expect(await team.member("ana")).toBeUndefined();
});

test("20 parallel sends into a store that does not exist yet are all stored", async () => {
  await using team = await startTeam();
  const results = await Promise.all(numbered(20).map((body) => team.belay(["send", "ana", body, "--as", "ana"])));
  expect(results.map(({ code, stderr }) => [code, stderr])).toEqual(Array(20).fill([0, ""]));
  expect((await team.inbox("ana")).sort()).toEqual(numbered(20).sort());
  expect(statSync(team.state).mode & 0o777).toBe(0o700);
});

test("a key makes a retry store nothing twice, per sender, and conflicts with any other message", async () => {
  await using team = await startTeam(["ana", "bob", "cy"]);
  const retries = await Promise.all(numbered(4).map(() => team.send("ana", "bob", "once", "--key", "k")));
  expect(new Set(retries.map(({ id }) => id)).size).toBe(1);
  await team.send("cy", "bob", "mine", "--key", "k");
  for (const other of [
    ["bob", "changed"],
    ["cy", "once"],
    ["bob", "once", "--reply-to", retries[0].id],
  ]) {
    expectError(await team.belay(["send", ...other, "--key", "k", "--as", "ana"]), 3, retries[0].id);
  }
  expect(await team.inbox("bob")).toEqual(["once", "mine"]);
});

describe("--wait", () => {
  test("a timeout says how far the question got, and names an answer that lacked --reply-to", async () => {
    await using team = await startTeam(["ana", "bob", "cy"]);
    await team.send("bob", "ana", "earlier");
    const ask = () => team.belay(["send", "bob", "ready?", "--as", "ana", "--key", "q", "--wait", "50ms"]);
    expectError(await ask(), 4, "it is pending for bob", "belay inbox --as ana");
    await team.inbox("bob");
    await team.send("cy", "ana", "unrelated");
    expect((await ask()).stderr).not.toContain("--reply-to");
    const { id } = await team.send("bob", "ana", "yes");
    expectError(await ask(), 4, "it is delivered to bob", `without --reply-to: belay hub show ${id}`);
    expect(await team.inbox("ana")).toEqual(["earlier", "unrelated", "yes"]);
  });

  test("prints only the reply and marks it, while a watcher gets the rest", async () => {
    await using team = await startTeam(["ana", "bob"]);
    const watcher = team.start(["watch", "--as", "ana", "--json"]);
    const asking = team.start(["send", "bob", "ready?", "--as", "ana", "--wait", "60", "--json"]);
    const [question] = await team.json(["watch", "--as", "bob", "--count", "1"]);
    await waitFor("the sender to wait", () => asking.stderr.includes("waiting"));
    await team.send("bob", "ana", "unrelated");
    const reply = await team.send("bob", "ana", "yes", "--reply-to", question.id);
    expect((await asking.done).json).toMatchObject([{ id: reply.id, body: "yes", replyTo: question.id }]);
    expect(asking.code).toBe(0);
    await team.send("bob", "ana", "also", "--reply-to", question.id);
    await watcher.waitForLines(2);
    expect(watcher.json.map(({ body }) => body)).toEqual(["unrelated", "also"]);
    expect((await team.json(["hub", "show", reply.id]))[0].receipts).toEqual([{ name: "ana", state: "delivered" }]);
  });

  test("times out with exit 4, keeps the message, and a retry finds the late answer", async () => {
    await using team = await startTeam(["ana", "bob"]);
    const ask = ["send", "bob", "ready?", "--as", "ana", "--key", "q", "--wait"];
    expectError(await team.belay([...ask, "50ms"]), 4, "no reply");
    const [question] = await team.json(["inbox", "--as", "bob"]);
    await team.send("bob", "ana", "late", "--reply-to", question.id);
    expect((await team.ok([...ask, "1m"])).lines).toEqual([expect.stringMatching(/: late$/)]);
    expect(await team.inbox("ana")).toEqual([]);
  });
});

test("a send that was stored succeeds, though its result cannot be printed", async () => {
  await using team = await startTeam(["bob"]);
  const { code, stderr } = await team.shell("belay send bob once --as ana >/dev/full");
  expect([code, stderr]).toEqual([0, expect.stringMatching(/warning: sent \w+ to bob.*ENOSPC/)]);
  expect(await team.inbox("bob")).toEqual(["once"]);
});
