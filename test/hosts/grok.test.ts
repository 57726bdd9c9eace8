import { expect, test } from "bun:test";
import { basename } from "node:path";
import { sessionsFolder } from "../../src/hosts/grok/sessions.ts";
import { Team } from "../support/team.ts";

test("a project's sessions are where Grok 1.0.41 puts them, whatever is in its path", async () => {
  await using team = new Team();
  const nameFor = (project: string) => basename(sessionsFolder(project, { GROK_HOME: team.home }));
  expect(nameFor("/it's (a) *b* é!~")).toBe("%2Fit%27s%20%28a%29%20%2Ab%2A%20%C3%A9%21~");
  const long = `/${"é".repeat(60)}`;
  team.write(`${team.home}/sessions/workspace-0a/.cwd`, `${long}/other`);
  team.write(`${team.home}/sessions/workspace-e3/.cwd`, long);
  expect(nameFor(long)).toBe("workspace-e3");
});
