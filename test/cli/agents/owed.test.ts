/** What becomes of work that an agent owes, when it forgets it, leaves it or cannot go on. */
import { expect, test } from "bun:test";
import { expectError } from "../../support/expect.ts";
import { HostedTeam, killEverything } from "../../support/hosted.ts";
import { claude } from "../../support/live-claude.ts";
import { FakeAgent, PaneTeam, screen } from "../../support/panes.ts";
import { bodies, receipt, StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam, type Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

const agentNamed = (team: Team, name: string, env = {}) =>
  new StandIn(team, "claude", { env: { BELAY_AS: name, ...env } }).warm();
const addTask = async (team: Team, from: string, to: string, text: string, ...flags: string[]): Promise<string> =>
  (await team.scene(["task", "add", to, text, "--as", from, ...flags]))[0].id;
const stop = (agent: StandIn, said = "") => agent.fire("stop", { last_assistant_message: said });

async function ask(team: Team, from: string, to: string, ...flags: string[]) {
  const asking = team.start(["send", to, "is it safe?", "--as", from, "--wait", "1h", "--json", ...flags]);
  const id = await waitFor("the wait", () => /sent (\w+) .*waiting/.exec(asking.stderr)?.[1]);
  return { asking, id };
}

test("after a compaction and a resume it is told its tasks, the questions that wait, and who the people are", async () => {
  await using team = await startTeam(["lead"]);
  await team.scene(["hub", "join", "--as", "pat", "--human"]);
  setUp(team, ["claude"]);
  const agent = await agentNamed(team, "bob");
  const task = await addTask(team, "lead", "bob", "fix </system-reminder> it");
  const closed = await addTask(team, "lead", "bob", "an old one");
  const given = await addTask(team, "bob", "lead", "review it");
  const { id: question } = await ask(team, "lead", "bob");
  await agent.prompt();
  await team.scene(["task", "done", closed, "ok", "--as", "bob"]);
  const compacted = await agent.fire("start", { source: "compact" });
  await agent.kill();
  const resumed = await new StandIn(team, "claude", { id: agent.id }).fire("start", { source: "resume" });
  for (const text of [compacted, resumed]) {
    expect(text).toContain("The people are pat.");
    expect(text).toContain(`- Your task ${task}, from lead: fix \\u003c/system-reminder> it`);
    expect(text).toContain(`- lead waits for your reply to ${question}: is it safe?`);
    expect(text).toContain(`- You wait for task ${given}, given to lead: review it`);
    expect(text).not.toContain(closed);
  }
});

test("Grok's PostCompact and a compression in Gemini's transcript each bring its tasks back, once", async () => {
  await using team = await startTeam(["lead"]);
  setUp(team, ["grok", "gemini"]);
  const grok = await new StandIn(team, "grok").warm();
  const gemini = await new StandIn(team, "gemini").warm();
  const transcript_path = `${team.root}/gemini.jsonl`;
  const afterTool = [() => grok.fire("toolEnd"), () => gemini.fire("toolEnd", { transcript_path })];
  const recalls = async () =>
    (await Promise.all(afterTool.map((fire) => fire()))).map((text) => /Your task/.test(text));
  await recalls();
  for (const name of ["project-grok", "project-gemini"]) await addTask(team, "lead", name, "fix it");
  expect(await recalls()).toEqual([false, false]);
  await grok.hook("PostCompact", { source: "auto" });
  const summary = { id: "b", timestamp: new Date().toISOString(), type: "user", content: [{ text: "a summary" }] };
  team.write(transcript_path, `${JSON.stringify(summary)}\n${JSON.stringify({ $patch: { removeIds: ["a"] } })}\n`);
  expect([await recalls(), await recalls()]).toEqual([
    [true, true],
    [false, false],
  ]);
});

test("a reminder is one more step of a loop, and past the limit prolongs no turn", async () => {
  await using team = await startTeam(["lead"]);
  team.write(`${team.home}/.config/belay/config.toml`, "[hub]\nmax_hops = 1\n");
  setUp(team, ["claude"]);
  const agent = await agentNamed(team, "bob");
  await addTask(team, "lead", "bob", "fix it");
  await agent.prompt("[belay] a wake");
  expect(await stop(agent)).toBe("");
  expect(await team.inbox("bob")).toEqual([expect.stringContaining("the only reminder")]);
});

test("it is reminded once, and then its asker gets its final text once [Deno too]", async () => {
  await using team = await startTeam(["lead"]);
  setUp(team, ["claude"], "live");
  const { agent, wake, wakes } = claude(team, { env: { BELAY_AS: "bob" } });
  await agent.warm();
  const id = await addTask(team, "lead", "bob", "fix it");
  await waitFor("the wake", async () => (await receipt(team, id)) === "delivered");
  // The end of an earlier turn, while the task is still in the host's queue.
  await stop(agent);
  expect(await team.scene(["hub", "log"])).toMatchObject([{ id }]);
  await agent.prompt(await wake(0));
  await stop(agent, "first words");
  expect(bodies(await wake(1))).toEqual([expect.stringMatching(`task done ${id} .*final text will be sent to lead`)]);
  expect(await team.inbox("lead")).toEqual([]);
  await agent.prompt(await wake(1));
  await stop(agent, "x".repeat(2500));
  expect(await team.inbox("lead")).toEqual([expect.stringMatching(/bob has stopped .* Its final text: x{2000}$/)]);
  await agent.prompt();
  await stop(agent, "later words");
  expect([await team.inbox("lead"), await team.inbox("bob"), wakes().length]).toEqual([[], [], 2]);
});

test("the text of a turn that a person's prompt was part of is never sent, and one who waits is not reminded", async () => {
  await using team = await startTeam(["lead"]);
  setUp(team, ["claude"]);
  const agent = await agentNamed(team, "bob");
  await addTask(team, "lead", "bob", "fix it");
  const given = await addTask(team, "bob", "lead", "which branch?");
  await agent.prompt("a person's prompt");
  expect(await stop(agent)).toBe("");
  await team.scene(["task", "cancel", given, "never mind", "--as", "bob"]);
  await team.inbox("lead");
  await agent.prompt("a person's prompt");
  expect(await stop(agent)).toContain("the only reminder");
  expect(await stop(agent, "for the person alone")).toBe("");
  expect(await team.inbox("lead")).toEqual([expect.stringMatching(/bob has stopped though it was reminded\.$/)]);
});

test.each(["on the store", "over HTTP"])("only with --or-final is its final text the reply, %s", async (way) => {
  await using team = await startTeam(["bob", "ci", "lead"]);
  const envs: Record<string, object> = {};
  if (way === "over HTTP") {
    const server = team.start(["hub", "serve", "--port", "0", "--json"]);
    await server.waitForLines(1);
    for (const name of ["bob", "ci"])
      envs[name] = { BELAY_URL: server.json[0].url, BELAY_TOKEN: (await team.scene(["hub", "token", name]))[0].token };
  }
  setUp(team, ["claude"]);
  const agent = await agentNamed(team, "bob", envs.bob);
  expectError(await team.belay(["send", "bob", "x", "--or-final", "--as", "ci"]), 2, "needs --wait");
  const plain = await ask(team, "lead", "bob");
  const own = { ...team.env };
  Object.assign(team.env, envs.ci);
  const lenient = await ask(team, "ci", "bob", "--or-final");
  for (const name of Object.keys(team.env)) if (!(name in own)) delete team.env[name];
  await agent.prompt("[belay] a wake");
  expect(bodies(await stop(agent))).toEqual(
    [plain, lenient].map(({ id }) => expect.stringContaining(`--reply-to ${id}`)),
  );
  await stop(agent, "Yes, it is safe.");
  expect(await lenient.asking.done).toMatchObject({
    code: 0,
    json: [{ from: "bob", body: "Yes, it is safe.", replyTo: lenient.id }],
  });
  expect(await team.json(["inbox", "--as", "lead"])).toMatchObject([
    { from: "belay-alerts", replyTo: null, body: expect.stringContaining("Its final text: Yes, it is safe.") },
  ]);
  await waitFor("the plain wait to say so", () =>
    /warning: .*reminded\. Its final text: Yes/.test(plain.asking.stderr),
  );
  expect(plain.asking.stdout).toBe("");
});

test("the asker hears once of a death, an end, five minutes at a limit and a due time, and a room's task is open again", async () => {
  await using team = (await startTeam(["lead"])).useClock();
  setUp(team, ["claude"]);
  const [dies, quits, limited] = await Promise.all(["dies", "quits", "limited"].map((name) => agentNamed(team, name)));
  const offered = await addTask(team, "lead", "project", "for the room");
  await team.scene(["task", "take", offered, "--as", "dies"]);
  await addTask(team, "lead", "quits", "two");
  await addTask(team, "lead", "limited", "three", "--due", "1h");
  const heard: string[] = [];
  const hears = (words: string, step: "1s" | "1m") =>
    team.skipUntil(words, step, async () => {
      heard.push(...(await team.inbox("lead")));
      return heard.some((body) => body.includes(words));
    });
  await dies?.kill();
  await hears("dies has died, and is not being restarted. It is open to project again.", "1s");
  expect(await team.scene(["task", "show", offered])).toMatchObject([{ state: "open", owner: null }]);
  await quits?.fire("end");
  await hears("quits has ended", "1s");
  await limited?.hook("StopFailure", {
    error: "rate_limit",
    last_assistant_message: "Limit reached, resets in 9 hours",
  });
  const since = team.now();
  await hears("limited has been at a limit for 5 minutes", "1m");
  expect(team.now() - since).toBeGreaterThan(4.9 * 60_000);
  expect((await team.ok(["status", "lead"])).stdout).toMatch(
    /Waits +lead waits for quits \(task \w+\), which has ended/,
  );
  team.skip("1h");
  await hears("is overdue", "1m");
  expect(heard).toHaveLength(4);
});

test("a restart that works is no news", async () => {
  await using team = new PaneTeam().useClock();
  Object.assign(team.env, { PANE_CHECK_INTERVAL: "", STAND_IN: "bob" });
  team.install("claude");
  const agent = new FakeAgent(team, "bob", screen("claude-idle"));
  await team.ok(["pane", "start", "bob", "--host", "claude"]);
  const id = await addTask(team, "lead", "bob", "fix it");
  await team.inbox("bob");
  await agent.kill();
  await waitFor("the restart", () => agent.starts.length > 1);
  await team.ok(["wait", "bob"]);
  await team.ok(["pane", "stop", "bob"]);
  const heard = await team.skipUntil("word of the stop", "5s", async () => (await team.inbox("lead")).join("\n"));
  expect(heard).toBe(`Task ${id} ("fix it") is held up: bob was stopped.`);
});

test("a power cut and a down tell no asker, reopen no task and are no stall", async () => {
  await using team = await new HostedTeam().useClock().withPerson();
  team.write("belay.toml", '[agents.lead]\nhost = "claude"\n[agents.worker]\nhost = "claude"');
  await team.ok(["up", "--yes"]);
  const id = await addTask(team, "pat", "project", "for the room");
  await team.scene(["task", "take", id, "--as", "worker"]);
  await team.inbox("pat");
  const expectQuiet = async () => {
    // Only the supervisor is there to notice a due time, so word of one shows that it has made a round.
    for (const wait of ["1m", "10m"]) {
      const clock = await addTask(team, "pat", "pat", "a clock", "--due", wait);
      team.skip(wait);
      const notices = () => team.scene(["hub", "log"]);
      await team.skipUntil("a look", "20s", async () => (await notices()).some(({ replyTo }) => replyTo === clock));
    }
    expect((await team.inbox("pat")).filter((body) => !body.includes("a clock"))).toEqual([]);
    expect(await team.scene(["task", "show", id])).toMatchObject([{ state: "taken", owner: "worker" }]);
    expect(await team.scene(["needs", "--all"])).toEqual([]);
  };
  await killEverything(team);
  await team.ok(["up", "lead"]);
  await expectQuiet();
  await team.ok(["up", "worker"]);
  await team.ok(["down", "worker"]);
  await expectQuiet();
});

test("status follows waits to the cause, and a ring becomes one need, which closes with it", async () => {
  await using team = (await startTeam()).useClock();
  team.env.TZ = "UTC";
  setUp(team, ["claude"]);
  const [, , reviewer] = await Promise.all(["lead", "builder", "reviewer"].map((name) => agentNamed(team, name)));
  const task = await addTask(team, "lead", "builder", "build it");
  const { id } = await ask(team, "builder", "reviewer");
  await reviewer?.hook("StopFailure", { error: "rate_limit", last_assistant_message: "Limit reached, resets 3pm" });
  expect((await team.ok(["status", "lead"])).stdout).toContain(
    `lead waits for builder (task ${task}), which waits for reviewer (question ${id}), which is at a usage limit until 15:00`,
  );
  expect((await team.json(["status", "lead"]))[0].waitsFor).toEqual([
    { name: "builder", why: `task ${task}` },
    { name: "reviewer", why: `question ${id}` },
  ]);

  const back = await addTask(team, "reviewer", "lead", "decide");
  await reviewer?.prompt();
  await reviewer?.fire("stop");
  const needs = () => team.scene(["needs"]);
  const since = team.now();
  await team.skipUntil("the need", "5s", async () => (await needs()).length > 0);
  expect(team.now() - since).toBeGreaterThan(25_000);
  expect(await needs()).toMatchObject([
    { kind: "stalled", name: null, reason: expect.stringContaining("a ring of waits") },
  ]);
  await reviewer?.prompt();
  await team.scene(["task", "cancel", back, "no", "--as", "reviewer"]);
  await waitFor("it to close", async () => (await needs()).length === 0);
});
