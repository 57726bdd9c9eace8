import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { expectError } from "../support/expect.ts";
import { startTeam, type Team } from "../support/team.ts";

/** The offers for the last word of `line`, which is empty after a space. */
async function offers(team: Team, line: string, env = {}): Promise<string[]> {
  const answer = await team.json(["completions", "zsh", "--", ...line.split(" ")], { env });
  return answer.map(({ word }) => word);
}

test("the typed words are completed, not taken as flags, and no store is made", async () => {
  await using team = await startTeam();
  const expected = {
    "--as hub --json HUB no": ["notify"],
    "hub notify ": ["all", "mentions"],
    "drain -- claude --he": [":files"],
    "send bob -- --a": [],
    "send ": [],
  };
  for (const [line, words] of Object.entries(expected)) expect([line, await offers(team, line)]).toEqual([line, words]);
  expect(existsSync(team.state)).toBe(false);
  expectError(await team.belay(["completions", "tcsh"]), 2, "bash, zsh, fish");
});

test("names and rooms come from the local store, and only if they are names", async () => {
  await using team = await startTeam(["Dana", "planted"]);
  await team.ok(["hub", "join", "dev", "--as", "bob"]);
  using db = new Database(`${team.state}/mail/mail.db`);
  db.run("UPDATE names SET name = 'd$(touch x)' WHERE name = 'planted'");
  expect(await offers(team, "send d")).toEqual(["Dana", "dev"]);
  expect(await offers(team, "inbox --as d")).toEqual(["Dana"]);
  expect(await offers(team, "hub leave dev ")).toEqual(["dev"]);
  expect(await offers(team, "send bob d")).toEqual([]);
  expect(await offers(team, "send d", { BELAY_URL: `unix:${team.root}/none.sock` })).toEqual([]);
});
