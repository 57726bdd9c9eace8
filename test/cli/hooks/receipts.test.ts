import { expect, test } from "bun:test";
import { appendFileSync, rmSync } from "node:fs";
import { bodies, receipt, StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam, type Team } from "../../support/team.ts";

async function delivered(team: Team, host: "claude" | "grok" | "hermes" = "claude") {
  setUp(team, [host]);
  const agent = await new StandIn(team, host).warm();
  agent.records = false;
  const { id } = await team.send("ana", `project-${host}`, "hello");
  const text = (await agent.prompt()) || (await agent.toolEnd());
  expect(await receipt(team, id)).toBe("delivered");
  return { agent, id, text };
}

test("only a delivery's own marker, in the conversation, makes it seen", async () => {
  await using team = await startTeam();
  const { agent, id, text } = await delivered(team);
  agent.note(`[${id}] from ana: hello [belay receipt ${id}]`);
  agent.note(text, "queue-operation");
  await agent.toolEnd();
  expect(await receipt(team, id)).toBe("delivered");

  const line = JSON.stringify({ type: "user", content: `${"x".repeat(3_000_000)}${text}` });
  appendFileSync(agent.transcript, line.slice(0, -12));
  await agent.toolEnd();
  expect(await receipt(team, id)).toBe("delivered");
  appendFileSync(agent.transcript, `${line.slice(-12)}\n`);
  await agent.toolEnd();
  expect(await receipt(team, id)).toBe("seen");
});

test("what never arrived comes again once the session has sat idle, a bounded number of times", async () => {
  await using team = (await startTeam()).useClock();
  const { agent, id } = await delivered(team);
  team.skip("1m");
  expect(await agent.toolEnd()).toBe("");
  await agent.fire("stop");
  expect(await agent.prompt()).toBe("");
  const again = [];
  for (let round = 0; round < 3; round++) {
    await agent.fire("stop");
    team.skip("1m");
    again.push(bodies(await agent.prompt()));
  }
  expect(again).toEqual([["hello"], ["hello"], []]);
  expect(await receipt(team, id)).toBe("delivered");
});

test("a session's end gives back what it never saw", async () => {
  await using team = await startTeam();
  const { agent, id } = await delivered(team);
  await agent.fire("end");
  expect(await receipt(team, id)).toBe("pending");
});

test("after a kill, the next session gets what the last never saw, and nothing that it did", async () => {
  await using team = await startTeam();
  const { agent, id, text } = await delivered(team);
  await team.send("ana", "project-claude", "lost");
  await agent.toolEnd();
  agent.note(text);
  await agent.kill();
  expect(bodies(await new StandIn(team, "claude").fire("start"))).toEqual(["lost"]);
  expect(await receipt(team, id)).toBe("seen");
});

test("mail from a session's start is not lost, however long the first prompt takes to come", async () => {
  await using team = (await startTeam(["project-claude"])).useClock();
  setUp(team, ["claude"]);
  const { id } = await team.send("ana", "project-claude", "hello");
  const agent = new StandIn(team, "claude");
  agent.records = false;
  const text = await agent.fire("start");
  team.skip("1m");
  expect(await agent.prompt()).toBe("");
  agent.note(text);
  await agent.fire("stop");
  expect(await receipt(team, id)).toBe("seen");
});

test.each(["hermes", "grok"] as const)("where %s cannot show a marker, delivered is the end", async (host) => {
  await using team = (await startTeam()).useClock();
  const { agent, id } = await delivered(team, host);
  rmSync(agent.transcript);
  await agent.fire("stop");
  team.skip("1m");
  expect([await agent.prompt(), await agent.toolEnd(), await agent.fire("end")]).toEqual(["", "", ""]);
  expect(await receipt(team, id)).toBe("delivered");
});

test("mail is seen with no further hook when its host writes the transcript after the turn", async () => {
  await using team = await startTeam(["ana"]);
  setUp(team, ["copilot"]);
  const agent = new StandIn(team, "copilot");
  await agent.prompt();
  const { id } = await team.send("ana", "project-copilot", "hello");
  agent.records = false;
  const handed = await agent.toolEnd();
  await agent.fire("stop");
  expect(await receipt(team, id)).toBe("delivered");
  agent.note(handed);
  await team.ok(["wait", "project-copilot", "--timeout", "60s"]);
  expect(await receipt(team, id)).toBe("seen");
});
