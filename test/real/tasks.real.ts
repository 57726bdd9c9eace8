/** Work that real agents owe: they remember it, are reminded of it, and their asker gets each result once. */
import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { pidOf } from "../../src/process/identity.ts";
import { sessionRows } from "../support/sessions.ts";
import { expectNoFailedHook, expectToStay, idle, join, listening, nameOf } from "./delivery.ts";
import type { Agent } from "./support/agent.ts";
import { realHosts, testWith } from "./support/hosts.ts";
import type { ModelRequest } from "./support/model.ts";
import { RealTeam } from "./support/real-team.ts";

const reminder = "This is the only reminder";

/** The command that an agent's rules give after `label`, with its capitals filled in. */
function fromRules({ text }: ModelRequest, label: string, words: Record<string, string>): string {
  const command = new RegExp(`- ${label}[^\`]*\`([^\`]+)\``).exec(text)?.[1];
  if (!command) throw new Error(`the request has no rule that starts with "${label}"`);
  return command.replace(/\b(NAME|TEXT|ID|RESULT)\b/g, (word) => words[word] ?? word);
}

/** By default it asks for nothing, which would prove nothing about the approvals. */
function makeOpencodeAsk(team: RealTeam): void {
  const file = `${team.home}/.config/opencode/opencode.json`;
  team.write(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), permission: { bash: "ask" } }));
}

async function compact(agent: Agent): Promise<void> {
  await agent.prompt(agent.host === "gemini" ? "/compress" : "/compact");
  await agent.waitForScreen(/history compressed|Compacted|Context compacted|Compaction ·/);
  await idle(agent);
}

/** Gemini has no wake, so the line that the watchdog would type stands for one. */
async function wake(agent: Agent): Promise<void> {
  if (agent.host === "gemini") await agent.prompt("[belay] You have mail");
}

const recalled = (id: string) => new RegExp(`You are \`[\\s\\S]*- Your task ${id}, from ana`);

/** Gives the task, which stays open. */
async function leaveTaskOpen(agent: Agent): Promise<string> {
  const { team, model } = agent;
  model.when(reminder, { text: "I would rather not." });
  const [{ id }] = await team.json(["task", "add", nameOf(agent), "mend the roof", "--as", "ana"]);
  await wake(agent);
  const told = await agent.until("the asker to be told", async () => (await team.inbox("ana")).join("\n"));
  expect(told).toMatch(new RegExp(`^Task ${id} .* was reminded\\. Its final text: I would rather not\\.$`));
  await idle(agent);
  return id;
}

async function answerInProse(agent: Agent): Promise<void> {
  const { team, model } = agent;
  model.when(reminder, { text: "It is safe." });
  const asking = team.start(["send", nameOf(agent), "safe?", "--as", "ana", "--wait", "3m", "--or-final", "--json"]);
  await agent.until("the wait", () => asking.stderr.includes("waiting"));
  await wake(agent);
  await agent.until("the reply", () => asking.stdout);
  expect(await asking.done).toMatchObject({ code: 0, json: [{ from: nameOf(agent), body: "It is safe." }] });
  await idle(agent);
}

async function compactByHand(agent: Agent, id: string): Promise<void> {
  // Gemini keeps a summary only if it is shorter than what the model last read.
  agent.model.padding = 50_000;
  expect((await agent.ask("before the summary")).text).not.toMatch(recalled(id));
  await idle(agent);
  await compact(agent);
  expect((await agent.ask("after the summary")).text).toMatch(recalled(id));
  await idle(agent);
}

async function compactMidTurn(agent: Agent): Promise<void> {
  const { team, model } = agent;
  const [{ id }] = await team.json(["task", "add", nameOf(agent), "paint the door", "--as", "ana"]);
  const { otherwise } = model;
  let calls = 0;
  model.otherwise = (request) => {
    if (/summary of the conversation so far/i.test(request.latest)) return { text: "a summary" };
    if (recalled(id).test(request.text) && calls >= 0) {
      calls = -1;
      return { shell: fromRules(request, "Close yours", { ID: id, RESULT: "painted" }) };
    }
    if (calls < 0 || calls > 4) return { text: "that is all" };
    if (calls++ === 0) model.padding = 990_000;
    return { shell: `echo step ${calls}` };
  };
  await wake(agent);
  const told = await agent.until("the result", async () => (await team.inbox("ana")).join("\n"));
  expect(told).toMatch(new RegExp(`^Task ${id} .* is done.*: painted$`));
  model.otherwise = otherwise;
}

// Grok has no mail at a prompt, and its own file covers its compaction, as Copilot's does. Qwen's has its reminder.
for (const host of realHosts.filter((host) => !["grok", "copilot", "qwen"].includes(host))) {
  testWith(host)(`${host}: one reminder, then its final text; and it is told its tasks after compactions`, async () => {
    await using team = new RealTeam([host]);
    const agent = await join(team, host);
    if (host !== "gemini") await listening(agent);
    const id = await leaveTaskOpen(agent);
    await answerInProse(agent);
    await compactByHand(agent, id);
    await compactMidTurn(agent);
    const mail = await team.json(["hub", "log"]);
    expect(mail.filter(({ body }) => body.includes(reminder))).toHaveLength(2);
    expectNoFailedHook(team);
  });
}

testWith(
  "claude",
  "codex",
  "opencode",
)("a lead gets each result once, though one worker is killed and the other compacted", async () => {
  await using team = new RealTeam(["claude", "codex", "opencode"]);
  makeOpencodeAsk(team);
  await team.ok(["setup", "codex"]);
  const startCodex = async () => {
    const args = ["pane", "start", "project-codex", "--host", "codex", "--json"];
    const [{ pane }] = (await team.ok(args)).json;
    const agent = await team.agent("codex", pane).ready();
    await agent.ask("the first prompt");
    await idle(agent);
    return agent;
  };
  const [lead, builder, reviewer] = await Promise.all([join(team, "claude"), startCodex(), join(team, "opencode")]);
  await Promise.all([lead, builder, reviewer].map((agent) => listening(agent)));
  // Codex has asked for its hooks to be reviewed, for long enough to be seen or not.
  const earlier = await team.json(["needs", "--all"]);

  const added = ({ latest }: ModelRequest) => /task (\w+) is open/.exec(latest)?.[1];
  lead.model.next(
    (request) => ({ shell: fromRules(request, "Give one", { NAME: nameOf(builder), TEXT: "build it" }) }),
    (request) => ({
      shell: `${fromRules(request, "Give one", { NAME: nameOf(reviewer), TEXT: "review it" })} --after ${added(request)}`,
    }),
  );
  builder.model.when("build it", { hang: true });
  await lead.ask("get it built and reviewed");
  expect((await builder.waitForRequest("build it")).text).toContain("`sandbox_mode` is `workspace-write`");
  const tasks = await lead.until("both tasks", async () => {
    const all = await team.json(["task", "list"]);
    return all.length === 2 && all;
  });
  expect(tasks).toMatchObject([{ body: "build it" }, { body: "review it", state: "blocked" }]);
  const [build, review] = tasks.map(({ id }) => id);

  // Each closes its task only once it has been told of it again.
  const closeWhenTold = ({ model }: Agent, ID: string, RESULT: string) =>
    model.when(`- Your task ${ID}, from ${nameOf(lead)}`, (request) => ({
      shell: fromRules(request, "Close yours", { ID, RESULT }),
    }));
  closeWhenTold(builder, build, "built-ok");
  closeWhenTold(reviewer, review, "reviewed-ok");
  reviewer.model.when("review it", { hang: true });
  const owner = pidOf(sessionRows(team).find(({ host }) => host === "codex").owner);
  expect(team.pids()).toContain(owner);
  process.kill(owner, "SIGKILL");

  expect((await reviewer.waitForRequest("review it")).latest).toContain("built-ok");
  await reviewer.interrupt();
  await idle(reviewer);
  await compact(reviewer);

  await lead.waitForRequest("reviewed-ok");
  await Promise.all([lead, builder, reviewer].map((agent) => idle(agent)));
  const heard = (await lead.ask("is that all?")).text.match(/Task \w{12} \(.*/g);
  expect(heard).toEqual([
    expect.stringMatching(`^Task ${build} .* is done.*: built-ok`),
    expect.stringMatching(`^Task ${review} .* is done.*: reviewed-ok`),
  ]);
  expect([await team.json(["task", "list"]), await team.json(["needs", "--all"])]).toEqual([[], earlier]);
  await idle(lead);
  const turns = async () => [lead, builder, reviewer].map(({ model }) => model.requests.length).join();
  await expectToStay(turns, await turns());
  expectNoFailedHook(team);
});
