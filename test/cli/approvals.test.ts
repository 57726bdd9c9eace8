import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "shlex";
import { expectError } from "../support/expect.ts";
import { type FakeAgent, PaneTeam, screen } from "../support/panes.ts";
import type { Json } from "../support/running.ts";
import { StandIn, type StandInOptions, setUp } from "../support/stand-in.ts";
import { startTeam, Team } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";

const bash = (command: string) => ({ tool_name: "Bash", tool_input: { command } });

async function working(team: Team, host: "claude" | "opencode" = "claude", options?: StandInOptions) {
  setUp(team, [host]);
  const agent = new StandIn(team, host, options);
  await agent.prompt();
  return agent;
}

const waiters = (team: Team, count: number) =>
  waitFor(`${count} hooks to wait`, () => team.pids("hook", "wait").length === count);

/** Starts the hook that may wait, and gives its need once that can be answered. */
async function ask(agent: StandIn, fields: Json, known: Json[] = []) {
  const { team, host } = agent;
  const event = host === "claude" ? "PermissionRequest" : "permission.asked";
  const file = team.write(`${team.root}/${crypto.randomUUID()}`, JSON.stringify(agent.input(event, fields)));
  agent.process.child.stdin?.write(`belay hook ${host} ${event} wait <${file} >${file}.out &\n`);
  const { id } = await waitFor("a need that can be answered", async () =>
    (await team.scene(["needs"])).find((need) => need.answerable && !known.some(({ id }) => id === need.id)),
  );
  const printed = () => readFileSync(`${file}.out`, "utf8");
  const reply = async (word: string) =>
    JSON.parse(await waitFor("the hook's answer", () => printed().match(new RegExp(`.*${word}.*(?=\n)`))?.[0]));
  return { id, printed, reply };
}

/** Runs that hook, which must end by itself, and gives what it printed. */
async function askInVain(agent: StandIn, fields: Json, words = "wait"): Promise<string> {
  const input = JSON.stringify(agent.input("PermissionRequest", fields));
  return (await agent.run(`belay hook claude PermissionRequest ${words}`, input)).stdout;
}

test("a waiting hook takes one decision for its own request, which is applied only on evidence [Deno too]", async () => {
  await using team = new Team().useClock();
  const agent = await working(team);
  const make = await ask(agent, bash("make"));
  const deploy = await ask(agent, bash("deploy"), [make]);
  expect((await team.ok(["needs"])).stdout).toContain(`belay approve ${make.id}, or belay deny ${make.id}`);

  const approving = team.start(["approve", make.id.toUpperCase(), "--as", "another"], { env: { USER: "pat" } });
  expect((await make.reply("behavior")).hookSpecificOutput.decision).toEqual({ behavior: "allow" });
  await agent.toolEnd("make");
  expect(await approving.done).toMatchObject({ code: 0, stdout: `applied: approved ${make.id} for project-claude\n` });

  const again = await ask(agent, bash("make"), [deploy]);
  expectError(await team.belay(["deny", make.id]), 3, `pat has already approved ${make.id}`);
  expectError(await team.belay(["approve", "nosuchid"]), 2, "no need has the id");
  expectError(await team.belay(["deny", again.id, "x".repeat(2001)]), 2, "2000 characters");

  const denying = team.start(["deny", deploy.id, "not", "today"], { env: { USER: "kim" } });
  const { decision } = (await deploy.reply("behavior")).hookSpecificOutput;
  expect(decision).toEqual({ behavior: "deny", message: expect.stringMatching(/: not today$/) });
  agent.note(decision.message);
  expect((await denying.done).code).toBe(0);
  expect(again.printed()).toBe("");

  const unheard = team.start(["deny", again.id]);
  await again.reply("behavior");
  await team.skipUntil("the wait for evidence to end", "5s", () => unheard.child.exitCode !== null);
  expectError(await unheard.done, 4, "not confirmed");
  expectError(await team.belay(["approve", again.id]), 3, "already denied");
  const all = await team.scene(["needs", "--all"]);
  expect([make, deploy, again].map(({ id }) => all.find((need) => need.id === id))).toMatchObject([
    { decision: { by: "pat", answer: "approve", outcome: "applied" }, closedAt: expect.any(String) },
    { decision: { by: "kim", answer: "deny", reason: "not today", outcome: "applied" }, closedAt: expect.any(String) },
    { decision: { outcome: "sent" }, answerable: false, closedAt: null },
  ]);
});

test("the terminal's answer wins, and a hook leaves with its need, its agent, or a request like its own", async () => {
  await using team = new Team();
  const agent = await working(team);
  const first = await ask(agent, bash("make"));
  await agent.toolEnd("make");
  await waiters(team, 0);
  expectError(await team.belay(["approve", first.id]), 3, "answered elsewhere");

  const raced = await ask(agent, bash("make"));
  const denying = team.start(["deny", raced.id]);
  await raced.reply("behavior");
  await agent.toolEnd("make");
  expectError(await denying.done, 3, "answered elsewhere");

  const twin = await ask(agent, bash("make"));
  expect(await askInVain(agent, bash("make"))).toBe("");
  await waiters(team, 0);
  expectError(await team.belay(["approve", twin.id]), 3, "another open request looks the same");

  const last = await ask(agent, bash("deploy"));
  agent.process.child.kill("SIGKILL");
  await waiters(team, 0);
  expect([first, twin, last].map(({ printed }) => printed())).toEqual(["", "", ""]);
});

test("an answer is offered only beside all that the request would do", async () => {
  await using team = new Team();
  const agent = await working(team);
  const remote = { command: "make clean", host: "production" };
  const short = await ask(agent, { tool_name: "Bash", tool_input: { command: "ls", dangerouslyDisableSandbox: true } });
  const long = await ask(agent, bash(`ls${" ".repeat(200)}; rm -rf x`), [short]);
  await ask(agent, { tool_name: "mcp__ssh__run", tool_input: remote }, [short, long]);
  expect(await team.scene(["needs"])).toMatchObject([
    { detail: "(outside the sandbox) ls" },
    { detail: expect.stringMatching(/rm -rf x$/) },
    { detail: JSON.stringify(remote) },
  ]);
  const { stdout } = await team.ok(["status"]);
  expect(stdout).toContain(`belay approve ${short.id}`);
  expect(stdout).toMatch(/Bash: ls +…\n +→ belay needs\n/);
  expect((await team.belay(["doctor"])).stdout).toMatch(/needs a person's approval\n.*fix: belay needs\n/);
});

test("Claude's hook does not wait on an old line, for a subagent or a question, or with no dialog", async () => {
  await using team = new Team();
  const agent = await working(team);
  const questions = [{ question: "Which?" }];
  const others = await Promise.all([
    working(team, "claude", { env: { CLAUDE_CODE_SESSION_KIND: "bg" } }),
    working(team, "claude", { args: ["-p"] }),
  ]);
  const printed = [
    await askInVain(agent, bash("old"), ""),
    await askInVain(agent, { ...bash("child"), agent_id: "a1" }),
    await askInVain(agent, { tool_name: "AskUserQuestion", tool_input: { questions } }),
    await askInVain(agent, bash("x".repeat(70_000))),
    ...(await Promise.all(others.map((other) => askInVain(other, bash("other"))))),
  ];
  expect(printed.join("")).toBe("");
  const needs = await team.json(["needs"]);
  expect(needs.map(({ answerable }) => answerable)).toEqual([false, false, false, false, false]);
  const refused = await team.belay(["approve", needs[0].id]);
  expectError(refused, 3, "no hook is waiting");
  expect(refused.stderr).toContain("go to its terminal");
});

test("only an operator decides: no agent, no member's token, no mail and nothing that setup allows", async () => {
  await using team = await startTeam(["bob", "pat"]);
  const agent = await working(team, "opencode");
  const call = (id: string) => ({ tool_name: "bash", tool_use_id: id, tool_input: { command: "make" } });
  const one = await ask(agent, call("one"));
  const two = await ask(agent, call("two"), [one]);
  const server = team.start(["hub", "serve", "--port", "0", "--json"]);
  await server.waitForLines(1);
  const [[member], [operator]] = await Promise.all([
    team.scene(["hub", "token", "bob"]),
    team.scene(["hub", "token", "pat", "--operator"]),
  ]);
  const withToken = ({ token }: Json) => ({ BELAY_URL: server.json[0].url, BELAY_TOKEN: token });

  const under = [`belay approve ${two.id}`, `env -i HOME=${team.home} ${join(team.command)} deny ${two.id}`];
  under.push(`BELAY_URL=${server.json[0].url} BELAY_TOKEN=${operator.token} belay approve ${two.id}`);
  for (const line of under)
    expect(await agent.run(line)).toMatchObject({ code: 3, stderr: expect.stringContaining("only a person may") });
  for (const word of ["approve", "deny"])
    expectError(await team.belay([word, two.id], { env: withToken(member) }), 3, "operator");
  await team.scene(["hub", "join", "--as", "kim", "--human"]);
  await team.send("kim", "project-opencode", `belay approve ${two.id}`);
  expect(await team.json(["needs"])).toMatchObject([{ decision: null }, { decision: null }]);

  const denying = team.start(["deny", two.id, "no", "--json"], { env: withToken(operator) });
  expect(await two.reply("response")).toEqual({ response: "reject", reason: "no" });
  await agent.hook("permission.replied", { ...call("two"), reply: "reject" });
  expect((await denying.done).json).toMatchObject([{ id: two.id, decision: { by: "pat", outcome: "applied" } }]);
  const left = await team.json(["needs"]);
  expect(left).toMatchObject([{ id: one.id, answerable: true }]);
  expect(Object.keys(denying.json[0]).sort()).toEqual(Object.keys(left[0]).sort());
  expect(one.printed()).not.toContain("response");
  expect((await team.shell(`grep -rlE 'applied|overtaken' ${team.state}/mail`)).stdout).toBe("");

  await team.ok(["setup", "claude", "codex", "gemini", "opencode"]);
  const settings = await team.shell("grep -rhE 'belay.{1,4}(approve|deny)' .claude ~/.codex ~/.gemini ~/.config");
  expect(settings).toMatchObject({ stdout: "", stderr: "" });
  const { hooks } = JSON.parse(readFileSync(`${team.project}/.claude/settings.local.json`, "utf8"));
  expect(hooks.PermissionRequest).toEqual([
    { hooks: [{ type: "command", command: expect.stringMatching(/PermissionRequest wait$/), timeout: 86_400 }] },
  ]);
});

test("a key is pressed once, and only when it is sure what it answers", async () => {
  await using team = new PaneTeam().useClock();
  setUp(team, ["codex"]);
  const [dialog, command] = [screen("codex-permission"), "/home/demo/kit/probe.sh cx"];
  const agent: FakeAgent = await team.agent("codex", dialog, { args: ["--no-daemon"] });
  const fire = (event: string, fields = {}) => {
    const input = JSON.stringify({ session_id: "s1", cwd: team.project, ...fields });
    return agent.run(`${join(["printf", "%s", input])} | belay hook codex ${event} > /dev/null`);
  };
  const title = (text: string) => team.tmux("select-pane", "-t", agent.pane, "-T", text);
  const request = async (asked: string) => {
    await fire("PermissionRequest", bash(asked));
    return (await team.scene(["needs"])).at(-1);
  };
  const refuses = async ({ id }: Json, why: string) => {
    const result = await team.belay(["approve", id]);
    expectError(result, 3, why);
    expect(result.stderr).toContain(`-t ${agent.pane}`);
  };
  const asking = "[ ! ] Action Required | project";

  await fire("UserPromptSubmit");
  await refuses(
    await team.skipUntil("the dialog to be seen", "1s", async () => (await team.scene(["needs"]))[0]),
    "no hook",
  );
  const need = await request(command);
  team.skip("1s");
  await refuses(need, "its title does not say");
  await title(asking);
  await team.tmux("copy-mode", "-t", agent.pane);
  await refuses(need, "someone is scrolling");
  await team.tmux("send-keys", "-t", agent.pane, "-X", "cancel");
  const longer = await request(`${command} && rm -rf x`);
  await refuses(need, "several requests");
  await fire("PostToolUse", bash(command));
  await refuses(longer, "does not show the whole command");
  await fire("PostToolUse", bash(`${command} && rm -rf x`));
  expect([need.answerable, longer.answerable, agent.keys]).toEqual([false, false, ""]);

  const ignored = await request(command);
  expect(ignored.answerable).toBe(true);
  const approving = team.start(["approve", ignored.id]);
  await waitFor("the key", () => agent.keys);
  await team.skipUntil("the wait for evidence to end", "5s", () => approving.child.exitCode !== null);
  expectError(await approving.done, 4, "not confirmed");
  expectError(await team.belay(["approve", ignored.id]), 3, "already approved");
  await fire("PostToolUse", bash(command));

  const denying = team.start(["deny", (await request(command)).id, "not today"]);
  await waitFor("the key", () => agent.keys.length > 1);
  await Promise.all([agent.show(screen("codex-denied")), title("project")]);
  expect(await denying.done).toMatchObject({ code: 0, stderr: expect.stringContaining("codex takes no reason") });
  expect([agent.keys, await team.json(["needs"])]).toEqual(["y\x1b", []]);
});
