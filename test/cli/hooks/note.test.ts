import { expect, test } from "bun:test";
import { readFileSync, renameSync } from "node:fs";
import { sessionRows } from "../../support/sessions.ts";
import { bodies, StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam, type Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

async function withNote(team: Team): Promise<StandIn> {
  setUp(team, ["claude"]);
  const agent = await new StandIn(team, "claude").warm();
  await agent.prompt();
  await agent.toolEnd();
  const note = () => readFileSync(`${team.state}/sessions/claude-${agent.id}.note`, "utf8");
  await waitFor("a note", async () => (await agent.toolEnd()) === "" && note().includes('"hopsClear":true'));
  return agent;
}

test("with nothing to hand over, hooks record their steps without opening a store [Deno too]", async () => {
  await using team = await startTeam();
  const agent = await withNote(team);
  const store = `${team.state}/private.db`;
  renameSync(store, `${store}.away`);
  team.write(store, "damaged");
  await agent.prompt("a new task");
  for (const moment of ["tool", "tool", "toolEnd"] as const) await agent.fire(moment);
  renameSync(`${store}.away`, store);
  expect(sessionRows(team)).toMatchObject([{ state: "tool", tools: 1, task: "a new task" }]);
  await agent.fire("end");
  expect(sessionRows(team)).toMatchObject([{ state: "ended", task: "a new task" }]);
});

test("a note hides neither new mail, requeued mail nor a change of settings", async () => {
  await using team = await startTeam();
  const agent = await withNote(team);
  const { id } = await team.send("ana", "project-claude", "hello");
  expect(bodies(await agent.toolEnd())).toEqual(["hello"]);
  for (let round = 0; round < 3; round++) expect(await agent.toolEnd()).toBe("");
  await team.ok(["hub", "requeue", id, "--as", "project-claude"]);
  expect(bodies(await agent.toolEnd())).toEqual(["hello"]);
  for (let round = 0; round < 3; round++) expect(await agent.toolEnd()).toBe("");
  setUp(team, ["claude"], "monitor");
  expect(await agent.prompt()).toContain("belay inbox stream");
});
