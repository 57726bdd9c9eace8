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

testWith("claude")(
  "claude: a worktree gets the hooks of the main one, a name of its own and the same room",
  async () => {
    await using team = new RealTeam(["claude"], ["fix"]);
    const git = "git -c user.name=t -c user.email=t@t";
    const made = await team.shell(
      `${git} init -q && ${git} commit -q --allow-empty -m x && ${git} worktree add ../fix`,
    );
    expect(made.code).toBe(0);
    await team.ok(["setup", "claude"]);
    const agent = await team.launch("claude", { cwd: `${team.root}/fix` });
    expect((await agent.ask("the first prompt")).text).toMatch(/You are `fix-claude`.*room is `project`/);
  },
);
