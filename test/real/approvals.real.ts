/** `belay approve` and `belay deny` against each real host. One agent a host plays every scene. */
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { hosts } from "../../src/hosts/hosts.ts";
import type { Json } from "../support/running.ts";
import { expectNoFailedHook, idle, join, reaches } from "./delivery.ts";
import type { Agent } from "./support/agent.ts";
import { realHosts, testWith } from "./support/hosts.ts";
import { offline } from "./support/offline.ts";
import { RealTeam } from "./support/real-team.ts";

/** Has it ask to run the command, and gives the need once that can be answered. */
async function request(agent: Agent, command: string): Promise<Json> {
  const { team, model, host } = agent;
  const prompt = `request ${model.requests.length}`;
  model.when(prompt, agent.asking(command));
  await agent.ask(prompt);
  await agent.waitForScreen(offline[host].asking);
  const need = await agent.until("a need that can be answered", async () =>
    (await team.json(["needs"])).find(({ answerable }) => answerable),
  );
  expect(need).toMatchObject({ kind: "approval", detail: command });
  return need;
}

async function settled(agent: Agent): Promise<void> {
  await idle(agent);
  await agent.until("no hook to wait", () => agent.team.pids("wait").length === 0);
  expect(await agent.team.json(["needs"])).toEqual([]);
}

for (const host of realHosts.filter((host) => hosts[host].decisions)) {
  testWith(host)(`${host}: a request is allowed, denied, and answered in its terminal first`, async () => {
    await using team = new RealTeam([host]).askingAbout("asked");
    const agent = await join(team, host);
    const made = (file: string) => existsSync(`${team.root}/${file}`);

    // It is longer than a line, and runs on after the answer, so that its end is not the evidence.
    await team.spawn(["mkfifo", "../pipe-asked"]).done;
    // Qwen's dialog loses the end of each line that it wraps, so such a command cannot be approved from outside.
    const long = "long-".repeat(host === "qwen" ? 1 : 30);
    const allowed = await request(agent, `cat ../pipe-asked && touch ../allowed-asked ../${long}asked`);
    expect(await team.json(["approve", allowed.id])).toMatchObject([{ decision: { outcome: "applied" } }]);
    await reaches(agent, "working");
    await team.shell("echo go > ../pipe-asked");
    await agent.until("the command to run", () => made("allowed-asked"));
    await settled(agent);

    const denied = await request(agent, "touch ../denied-asked");
    expect((await team.belay(["approve", allowed.id])).code).toBe(3);
    expect(await team.json(["deny", denied.id, "not on a Friday"])).toMatchObject([
      { decision: { outcome: "applied" } },
    ]);
    if (host === "claude" || host === "opencode") await agent.waitForRequest("not on a Friday");
    await settled(agent);
    expect(await agent.screen()).not.toMatch(offline[host].asking);

    const first = await request(agent, "touch ../first-asked");
    await agent.allow();
    expect((await team.belay(["deny", first.id])).code).toBe(3);
    await agent.until("the command to run", () => made("first-asked"));
    await settled(agent);

    const refused = await request(agent, "touch ../refused-asked");
    await agent.refuse();
    expect((await team.belay(["approve", refused.id])).code).toBe(3);
    await settled(agent);

    const plain = await request(agent, "touch ../plain-asked");
    await team.ok(["deny", plain.id]);
    await settled(agent);
    expect(["denied-asked", "refused-asked", "plain-asked"].filter(made)).toEqual([]);
    expectNoFailedHook(team);
  });
}
