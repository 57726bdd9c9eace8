import { expect } from "bun:test";
import { expectNoFailedHook, idle, seen } from "./delivery.ts";
import { testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

for (const host of ["codex", "gemini"] as const) {
  testWith(host)(`${host}: mail from before its start reaches the first request once, and is seen`, async () => {
    await using team = new RealTeam([host]);
    await team.ok(["setup", host]);
    await team.ok(["hub", "join", "--as", `project-${host}`]);
    const { id } = await team.send("ana", `project-${host}`, "before-the-start");
    const agent = await team.launch(host);
    const { text } = await agent.ask("the first prompt");
    expect(text.match(/before-the-start|You are `project-/g)).toEqual(["You are `project-", "before-the-start"]);
    await idle(agent);
    await seen(agent, id);
    expectNoFailedHook(team);
  });
}
