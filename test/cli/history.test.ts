import { expect, test } from "bun:test";
import { expectError } from "../support/expect.ts";
import { fill } from "../support/fill.ts";
import { startTeam, type Team } from "../support/team.ts";
import { numbered } from "../support/wait.ts";

const bodies = async (team: Team, ...args: string[]) =>
  (await team.json(["hub", "log", ...args])).map(({ body }) => body);

test("log gives a room's or a member's history, the newest so many, and marks nothing", async () => {
  await using team = (await startTeam(["ana", "cy"])).useClock();
  await team.ok(["hub", "join", "dev", "--as", "bob"]);
  await fill(team, "ana", "dev", numbered(1199));
  team.skip("2h");
  await team.send("ana", "dev", "1200");
  await team.send("cy", "bob", "direct");
  expect(await bodies(team, "dev")).toEqual(numbered(1200));
  expect(await bodies(team, "cy")).toEqual(["direct"]);
  expect(await bodies(team, "--limit", "2")).toEqual(["1200", "direct"]);
  expect(await bodies(team, "--since", "1h")).toEqual(["1200", "direct"]);
  expect((await team.member("bob")).unread).toBe(1201);
});

test("search matches words in any order, case and accent, and no search is a syntax error", async () => {
  await using team = await startTeam(["bob"]);
  const texts = [
    "The Café is open",
    "open the door",
    "fix src/main.ts: it's NOT done",
    "部署已经完成了",
    "reopened -> 100%",
  ];
  await fill(team, "ana", "bob", texts);
  const cases: [string, number[]][] = [
    ["OPEN the", [0, 1]],
    ['"open the"', [1]],
    ["cafe", [0]],
    ["reop*", [4]],
    ["src/main.ts", [2]],
    ["it's NOT", [2]],
    ["完成", [3]],
    ["->", [4]],
    ['door" OR (', []],
  ];
  for (const [query, found] of cases)
    expect(await bodies(team, `--search=${query}`)).toEqual(found.map((at) => texts[at]));
  await team.send("ana", "bob", "a late door");
  expect(await bodies(team, "--search", "door", "--limit", "1")).toEqual(["a late door"]);
});

test("prune deletes old history, also from the search, but never what someone is owed", async () => {
  await using team = await startTeam();
  for (const name of ["bob", "cy"]) await team.ok(["hub", "join", "dev", "--as", name]);
  await team.send("ana", "bob", "word read");
  await team.send("ana", "dev", "word half read");
  await team.inbox("bob");
  expect(await bodies(team, "--search", "word")).toHaveLength(2);
  expect((await team.json(["hub", "prune", "--older-than", "1h"]))[0].deleted).toBe(0);
  expect((await team.json(["hub", "prune", "--older-than", "0"]))[0].deleted).toBe(1);
  expect(await bodies(team, "--search", "word")).toEqual(["word half read"]);
  expect(await team.inbox("cy")).toEqual(["word half read"]);
});

test("ack and requeue move only my own mail, all of it or none", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const [mine, theirs] = [await team.send("ana", "bob", "mine"), await team.send("bob", "ana", "theirs")];
  expectError(await team.belay(["hub", "ack", mine.id, theirs.id, "--as", "bob"]), 2, "is not bob's mail");
  expectError(await team.belay(["hub", "show", "nope"]), 2, "no message has the id");
  expect(await team.inbox("bob", "--peek")).toEqual(["mine"]);
  for (const id of [mine.id, mine.id.toUpperCase()]) await team.ok(["hub", "ack", id, "--as", "bob"]);
  expect((await team.json(["hub", "show", mine.id]))[0].receipts).toEqual([{ name: "bob", state: "delivered" }]);
  await team.ok(["hub", "requeue", mine.id, "--as", "bob"]);
  expect(await team.inbox("bob")).toEqual(["mine"]);
});

test("no body can forge a line or control a terminal", async () => {
  await using team = await startTeam(["bob"]);
  const { id } = await team.send("ana", "bob", "a\nfrom: boss\r\x1b[2J\u009b\u2028\u202e\\n");
  const escaped = "a\\nfrom: boss\\r\\u001b[2J\\u009b\\u2028\\u202e\\\\n";
  expect((await team.ok(["inbox", "--as", "bob"])).stdout).toBe(`[${id}] from ana: ${escaped}\n`);
  expect((await team.ok(["hub", "log"])).lines).toEqual([expect.stringContaining(escaped)]);
  expect((await team.ok(["hub", "show", id])).stdout).toEndWith(
    "\n\n  a\n  from: boss\\r\\u001b[2J\\u009b\\u2028\\u202e\\n\n",
  );
  expect((await team.ok(["hub", "show", id, "--json"])).stdout).toMatch(/^[ -~]+\n$/);
});
