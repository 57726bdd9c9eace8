import { expect } from "bun:test";
import { realHosts, testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

for (const host of realHosts) {
  testWith(host)(`${host} runs the mock's command and shows its answer`, async () => {
    await using team = new RealTeam([host]);
    const agent = await team.launch(host);
    agent.model.next({ shell: "touch made; echo $((6 * 7))0" }, { text: "that is all" });
    await agent.ask("look around");
    if (host === "claude" || host === "gemini") await agent.allow();
    await agent.waitForScreen("that is all");
    expect(agent.model.requests.map(({ latest }) => latest)).toEqual([
      expect.stringContaining("look around"),
      expect.stringContaining("420"),
    ]);
  });
}

testWith("codex")("Codex runs a hook once it is approved, and its sandbox cannot write HOME", async () => {
  await using team = new RealTeam(["codex"]);
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command: "echo from-the-hook" }] }] };
  team.write(`${team.home}/.codex/hooks.json`, JSON.stringify({ hooks }));
  const agent = await team.launch("codex");
  agent.model.next({ shell: "touch ~/outside" });
  expect((await agent.ask("hello")).latest).toContain("from-the-hook");
  await agent.waitForRequest("Read-only file system");
});
