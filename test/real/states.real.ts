/** What Belay says that an agent is doing, against what each real host does. One agent a host plays every scene. */
import { expect } from "bun:test";
import {
  expectNoFailedHook,
  expectToStay,
  idle,
  join,
  ownerOf,
  reaches,
  seen,
  sendHeld,
  statusOf,
} from "./delivery.ts";
import type { Agent } from "./support/agent.ts";
import { type RealHost, realHosts, testWith } from "./support/hosts.ts";
import type { Part } from "./support/model.ts";
import { offline } from "./support/offline.ts";
import { RealTeam } from "./support/real-team.ts";

const job = "the job of the child";

/** Gemini runs nothing of a batch until all of it is approved, so there no subagent can end beside an approval. */
const subagents: Partial<Record<RealHost, Part>> = {
  claude: { tool: "Agent", input: { description: "child", prompt: job, subagent_type: "general-purpose" } },
  codex: { tool: "spawn_agent", namespace: "multi_agent_v1", input: { message: job } },
  opencode: { tool: "task", input: { description: "child", prompt: job, subagent_type: "general" } },
};

/** Ends the `cat` of a named pipe, once that has begun. */
async function release({ team }: Agent, pipe: string): Promise<void> {
  await team.spawn(["sh", "-c", `echo "end of $0" > "$0"`, pipe]).done;
}

async function approveBesideOthers(agent: Agent): Promise<void> {
  const { team, model, host } = agent;
  await team.spawn(["mkfifo", "beside", "child", "../asked"]).done;
  const subagent = subagents[host];
  // Copilot asks about no command that it knows only to read.
  model.next([
    ...(subagent ? [subagent] : []),
    { shell: "cat beside" },
    agent.asking(host === "copilot" ? "sh -c 'cat ../asked'" : "cat ../asked"),
  ]);
  model.when(new RegExp(`^${job}$`, "m"), { shell: "cat child" });
  await agent.ask("do several things");
  await agent.waitForScreen(offline[host].asking);
  await reaches(agent, "waiting");
  if (subagent) {
    await release(agent, "beside");
    await release(agent, "child");
    await agent.waitForRequest("end of child");
  }
  await expectToStay(async () => (await statusOf(agent)).state, "waiting");

  await agent.allow();
  await reaches(agent, "working");
  if (!subagent) await release(agent, "beside");
  await release(agent, "../asked");
  await agent.waitForRequest("end of ../asked");
  await idle(agent);
}

async function refuse(agent: Agent): Promise<void> {
  const command = `touch ../${"long-".repeat(40)} ../${"longer-".repeat(30)} ../asked`;
  agent.model.when("try this", agent.asking(command));
  await agent.ask("try this");
  await reaches(agent, "waiting");
  const needs = () => agent.team.json(["needs"]);
  await agent.until("the whole command", async () => (await needs())[0]?.detail === command);
  expect(await needs()).toMatchObject([{ kind: "approval" }]);
  await agent.refuse();
  await idle(agent);
  expect(await needs()).toEqual([]);
}

async function interrupt(agent: Agent): Promise<void> {
  agent.model.when("this will hang", { hang: true });
  await agent.ask("this will hang");
  await reaches(agent, "working");
  await agent.interrupt();
  await idle(agent);
}

async function failToLogIn(agent: Agent): Promise<void> {
  const { model } = agent;
  const answer = model.otherwise;
  model.otherwise = { fail: 401, message: "the key has expired" };
  await agent.ask("this will fail");
  expect((await reaches(agent, "failed")).reason).toContain(
    agent.host === "copilot" ? "HTTP 401" : "the key has expired",
  );
  const id = await sendHeld(agent, "while-failed");

  model.otherwise = answer;
  expect((await agent.ask("it is mended")).text).toContain("while-failed");
  await seen(agent, id);
  await idle(agent);
}

async function killWithWatcher(agent: Agent): Promise<void> {
  agent.model.when("work for ever", { hang: true });
  await agent.ask("work for ever");
  await reaches(agent, "working");
  for (const pid of [...agent.team.pids("watch"), ownerOf(agent)]) process.kill(pid, "SIGKILL");
  await reaches(agent, "dead");
}

// Grok names no call in its requests, Qwen does not ask about `cat`, and Pi asks nothing. Each has its own file.
for (const host of realHosts.filter((host) => !["grok", "qwen", "pi"].includes(host))) {
  testWith(host)(`${host}: an approval beside other tools, a refusal, Esc, a 401 and a kill each show`, async () => {
    await using team = new RealTeam([host]).askingAbout("asked");
    const agent = await join(team, host, [], { env: { CLAUDE_CODE_MAX_RETRIES: "0" } });
    await approveBesideOthers(agent);
    await refuse(agent);
    await interrupt(agent);
    await failToLogIn(agent);
    expectNoFailedHook(team);
    await killWithWatcher(agent);
  });
}
