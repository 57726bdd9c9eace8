import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { watchdogLines } from "../../../src/pane/lines.ts";
import { PaneTeam, screen } from "../../support/panes.ts";
import { isRunning } from "../../support/running.ts";
import { setUp } from "../../support/stand-in.ts";
import { waitFor } from "../../support/wait.ts";

const conversation = "11111111-2222-4333-8444-555555555555";
const limitMenu = `● Working on it\n\n${"─".repeat(80)}\n What do you want to do?\n\n ❯ 1. Upgrade your plan\n   2. Stop and wait for limit to reset\n`;

test("an agent that sits at its prompt is idle and left alone", async () => {
  await using team = new PaneTeam();
  const agent = await team.agent("claude", screen("claude-idle"));
  expect(await team.result(agent, 8)).toMatchObject({ status: "IDLE", host: "claude", restarts: 0, action: null });
  expect([agent.keys, agent.starts.length]).toEqual(["", 1]);
});

test("an idle agent with unread mail and no listener is woken once, and again for new mail", async () => {
  await using team = await new PaneTeam().withPerson();
  await team.ok(["hub", "join", "--as", "ana"]);
  const agent = await team.agent("claude", screen("claude-idle"), { name: "ana" });
  await team.send("pat", "ana", "$(touch pwned)");
  expect(await team.result(agent, 1, "--dry-run")).toMatchObject({ action: "would-wake" });
  expect(await team.result(agent)).toMatchObject({ status: "IDLE", name: "ana", unread: 1, action: "woken" });
  await team.send("pat", "ana", "more");
  expect(await team.result(agent, 2)).toMatchObject({ action: null });
  await waitFor("the line", () => agent.keys === `${watchdogLines.wake}\n`);
  await team.inbox("ana");
  await team.send("pat", "ana", "new");
  expect(await team.result(agent)).toMatchObject({ action: "woken" });
});

test("a draft, a listener and unchecked permissions each keep an agent from being woken; a dim hint does not", async () => {
  await using team = await new PaneTeam().withPerson();
  const prompting = (text: string) => screen("claude-idle").replace(/❯\s\n/, `❯ ${text}\n`);
  const args = ["--dangerously-skip-permissions"];
  const draft = await team.agent("claude", prompting("half a thou"), { name: "draft" });
  const heard = await team.agent("claude", screen("claude-idle"), { name: "heard" });
  const wild = await team.agent("claude", screen("claude-idle"), { name: "wild", args });
  const hinted = await team.agent("claude", prompting("\x1b[2mrun the tests\x1b[0m"), { name: "hinted" });
  for (const name of ["draft", "heard", "wild", "hinted"]) {
    await team.ok(["hub", "join", "--as", name]);
    await team.send("pat", name, "hello");
  }
  await team.start(["watch", "--as", "heard", "--no-ack"]).waitForLines(1);
  const results = await team.check(2);
  expect(results[draft.pane].reason).toContain("there is text in its prompt");
  expect(results[wild.pane].reason).toContain("--unattended");
  await waitFor("the hinted one's line", () => hinted.keys === `${watchdogLines.wake}\n`);
  expect([draft.keys, heard.keys, wild.keys]).toEqual(["", "", ""]);
  setUp(team, ["claude"], "turn", { unattended: true });
  expect(await team.result(wild)).toMatchObject({ action: "woken" });
});

test("an agent whose spinner and clock alone move is stuck in the end", async () => {
  await using team = new PaneTeam();
  const frame = (tick: number) =>
    screen("codex-working-1").replace("• Working (1s", `${"•◦"[tick % 2]} Working (${tick > 3 ? "1m " : ""}${tick}s`);
  const agent = await team.agent("codex", frame(0), { args: ["--no-daemon"] });
  const statuses = [];
  for (let tick = 1; tick <= 7; tick++) {
    await agent.show(frame(tick));
    statuses.push((await team.result(agent, 1, "--dry-run")).status);
  }
  expect(statuses).toEqual(["OK", "STALE", "STALE", "STALE", "STALE", "STALE", "STUCK"]);
  expect(agent.starts).toHaveLength(1);
});

test("a menu that would buy an upgrade and a permission prompt get no key, and the people hear of each once", async () => {
  await using team = await new PaneTeam().useClock().withPerson();
  team.configure(`[pane]\nalert = ["sh", "-c", 'cat >> alerts; echo "$1" >> "$WORDS"', "sh", "{message}"]`);
  await team.ok(["hub", "join", "--as", "ana"]);
  // The route has the check's folder and variables, though the check is over by then.
  team.env.WORDS = `${team.project}/words`;
  const menu = await team.agent("claude", limitMenu);
  const asking = await team.agent("claude", screen("claude-permission"), { name: "ana" });
  await team.send("pat", "ana", "hello");
  const results = await team.check(8);
  for (const agent of [menu, asking]) {
    expect([results[agent.pane].status, agent.keys, agent.starts.length]).toEqual(["WAITING", "", 1]);
  }
  expect(await team.json(["needs"])).toMatchObject([
    { kind: "approval", name: "ana", detail: expect.stringContaining("probe.sh fg\nDo you want to proceed?") },
    { kind: "question", name: null, detail: expect.stringContaining("What do you want"), where: { pane: menu.pane } },
  ]);
  team.skip("30s");
  expect(await team.told()).toEqual([
    "WAITING: ana (claude): it needs a person's approval. See: belay needs",
    "WAITING: claude: it needs a person. See: belay needs",
  ]);
  for (const file of ["alerts", "words"]) {
    const path = `${team.project}/${file}`;
    const lines = () => (existsSync(path) ? readFileSync(path, "utf8").trim().split("\n").sort() : []);
    await waitFor(file, () => lines().length >= 2);
    expect(lines()).toEqual([
      "WAITING: ana (claude) in work:1.0 (%1): it needs a person's approval",
      "WAITING: claude in work:0.0 (%0): it needs a person",
    ]);
  }
  expect((await team.member("ana")).activity.state).toBe("waiting");
  await (await asking.show(screen("claude-working-1"))).team.check();
  expect((await team.member("ana")).activity.state).toBe("working");
});

test("a limited agent is asked to go on, once, only after its stated time", async () => {
  await using team = await new PaneTeam().withPerson();
  team.env.TZ = "UTC";
  const until = (minutes: number) =>
    screen("codex-usage-limit").replace("8:20 PM", new Date(Date.now() + minutes * 60_000).toISOString().slice(11, 16));
  const early = await team.agent("codex", until(90), { args: ["--no-daemon"] });
  const due = await team.agent("codex", until(-2), { args: ["--no-daemon"] });
  expect(await team.result(due)).toMatchObject({ status: "LIMITED", action: "continued" });
  expect(await team.result(early, 3)).toMatchObject({ status: "LIMITED", action: null });
  await waitFor(
    () => `the line in ${JSON.stringify(due.keys)}`,
    () => due.keys === `${watchdogLines.goOn}\n`,
  );
  expect(early.keys).toBe("");
});

test("runs in quick succession count as one check", async () => {
  await using team = new PaneTeam();
  team.env.PANE_CHECK_INTERVAL = "";
  const agent = await team.agent("claude", screen("claude-working-1"));
  expect(await team.result(agent, 4)).toMatchObject({ status: "OK", stale: 0, action: null });
});

test("a running tool call, by hooks or by the process tree, is only reported, and late", async () => {
  await using team = await new PaneTeam().withPerson();
  team.env.STUCK_CYCLES = "1";
  setUp(team, ["claude"]);
  const hooked = await team.agent("claude", screen("claude-working-1"));
  await hooked.hook("UserPromptSubmit", conversation, { prompt: "build it" });
  await hooked.hook("PreToolUse", conversation, { tool_name: "Bash", tool_input: { command: "make" } });
  const bare = await team.agent("claude", screen("claude-working-1"));
  await bare.run("sh -c 'sleep 600; true' &");
  const statuses = async (times: number) => Object.values(await team.check(times)).map(({ status }) => status);
  expect(await statuses(15)).toEqual(["STALE", "STALE"]);
  expect(await team.told()).toEqual([]);
  expect(await statuses(2)).toEqual(["STUCK", "STUCK"]);
  expect(await team.told()).toHaveLength(2);
  expect([hooked.starts.length, bare.starts.length]).toEqual([1, 1]);
});

test("what may not be restarted is reported with the reason", async () => {
  await using team = await new PaneTeam().withPerson();
  const strange = await team.agent("claude", "a screen from a later version");
  const shared = await team.agent("codex", screen("codex-working-1"));
  const timmy = await team.agent("timmy", "thinking");
  const scrolled = await team.agent("claude", screen("claude-working-1"));
  await team.tmux("copy-mode", "-t", scrolled.pane);
  const results = await team.check(4);
  expect(results[strange.pane]).toMatchObject({ status: "STALE", reason: expect.stringContaining("not understood") });
  expect(results[shared.pane]).toMatchObject({ status: "STUCK", reason: expect.stringContaining("--no-daemon") });
  expect(results[timmy.pane]).toMatchObject({ status: "STUCK", reason: expect.stringContaining('program = "timmy"') });
  expect(results[scrolled.pane]).toMatchObject({ status: "STUCK", reason: expect.stringContaining("scrolling") });
  for (const agent of [strange, shared, timmy, scrolled])
    expect([isRunning(agent.pid), agent.starts.length]).toEqual([true, 1]);
  expect(await team.told()).toHaveLength(4);
});

test("a pane that someone is typing in is not restarted, and they see the notice as plain text", async () => {
  await using team = new PaneTeam();
  team.env.STUCK_CYCLES = "1";
  const agent = await team.agent("claude", screen("claude-working-1"));
  await team.tmux("rename-session", "##(touch pwned) %H ##{pid}");
  const person = await team.attach();
  await agent.drawn();
  await team.check();
  person.child.stdin?.write("x");
  await waitFor("the key", () => agent.keys === "x");
  expect(await team.result(agent)).toMatchObject({ status: "STUCK", reason: expect.stringContaining("typing") });
  await waitFor(
    () => `the notice in ${person.stdout.slice(-400)}`,
    () => person.stdout.includes("STUCK: claude in #(touch pwned) %H #{pid}:0.0 (%0)"),
  );
  expect(agent.starts).toHaveLength(1);
});

test("Claude's own status outweighs a prompt on its screen, unless the file is an earlier process's", async () => {
  await using team = new PaneTeam();
  const agent = await team.agent("claude", screen("claude-idle"));
  const says = (fields: object) =>
    team.write(`${team.home}/.claude/sessions/${agent.pid}.json`, JSON.stringify(fields));
  says({ status: "waiting" });
  expect(await team.result(agent)).toMatchObject({ status: "WAITING" });
  says({ status: "busy" });
  expect(await team.result(agent, 3)).toMatchObject({ status: "STALE", reason: expect.stringContaining("left alone") });
  says({ status: "busy", procStart: "1" });
  expect(await team.result(agent)).toMatchObject({ status: "IDLE" });
});

test("mail that is held back as part of a loop wakes nobody", async () => {
  await using team = new PaneTeam();
  team.configure("[hub]\nmax_hops = 1");
  for (const name of ["ana", "bob"]) await team.ok(["hub", "join", "--as", name]);
  const agent = await team.agent("claude", screen("claude-idle"), { name: "ana" });
  await team.check();
  await team.send("ana", "bob", "ping");
  await team.inbox("bob");
  await team.send("bob", "ana", "pong");
  expect(await team.result(agent)).toMatchObject({ status: "IDLE", unread: 1, action: null });
});

test("an agent that was suspended with Ctrl-Z is left alone", async () => {
  await using team = new PaneTeam();
  const agent = await team.agent("claude", screen("claude-working-1"), { shell: true });
  await team.tmux("send-keys", "-t", agent.pane, "C-z");
  await waitFor("the shell", async () => (await team.capture(agent.pane)).includes("Stopped"));
  expect(await team.result(agent, 4)).toMatchObject({ status: "OK", reason: expect.stringContaining("suspended") });
});
