import { expect } from "bun:test";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { sessionRows } from "../support/sessions.ts";
import { receipt } from "../support/stand-in.ts";
import {
  belay,
  expectNoFailedHook,
  expectNoWatcherAfterKill,
  idle,
  listening,
  seen,
  sendHeld,
  testTurnMode,
} from "./delivery.ts";
import { testWith } from "./support/hosts.ts";
import { programOf } from "./support/install.ts";
import { RealTeam } from "./support/real-team.ts";

testTurnMode("copilot", { args: ["--yolo"] });

testWith("copilot")("copilot, live: woken before any prompt, after /compact and /new, but not unchecked", async () => {
  await using team = new RealTeam(["copilot"]);
  const mine = '// mine\n{ "beep": false }\n';
  const settings = team.write(`${team.home}/.copilot/settings.json`, mine);
  // It runs Claude's hooks too.
  await team.ok(["setup", "copilot", "claude"]);
  const agent = await team.launch("copilot", { args: [] });
  await listening(agent);
  agent.model.when("wake-up", { shell: `${belay(team)} send ana /etc/hosts` });
  const { id } = await team.send("ana", "project-copilot", "wake-up");
  expect((await agent.waitForRequest("wake-up")).text).toContain("You are `project-copilot`");
  await Promise.all([seen(agent, id), agent.waitForScreen("from ana: wake-up"), agent.waitForScreen("mock reply")]);
  expect(await team.inbox("ana")).toEqual(["/etc/hosts"]);
  await idle(agent);

  let late = "";
  agent.model.next(async () => {
    late = (await team.send("ana", "project-copilot", "beside-a-failure")).id;
    return { tool: "view", input: { path: `${team.project}/missing` } };
  });
  await agent.ask("look");
  await agent.waitForRequest("beside-a-failure");
  await Promise.all([seen(agent, late), idle(agent)]);
  expect(agent.model.requests.at(-1)?.text.match(/beside-a-failure/g)).toHaveLength(1);

  await agent.prompt("/compact");
  await agent.waitForScreen("Compaction completed");
  await team.send("ana", "project-copilot", "after-compact");
  expect((await agent.waitForRequest("after-compact")).latest).toContain("You are `project-copilot`");
  await idle(agent);

  await agent.prompt("/new");
  await agent.until("the new conversation", () => sessionRows(team).length === 2);
  await team.send("ana", "project-copilot", "after-new");
  expect((await agent.waitForRequest("after-new")).text).not.toContain("wake-up");
  await agent.waitForScreen("mock reply");
  await idle(agent);

  await agent.prompt("/allow-all on");
  await agent.until("its watcher to end", async () => !(await team.member("project-copilot")).listening);
  const held = await sendHeld(agent, "while-unchecked");
  await agent.prompt("/allow-all off");
  await seen(agent, held);
  expect(sessionRows(team).map(({ name }) => name)).toEqual(["project-copilot", "project-copilot"]);
  expectNoFailedHook(team);
  await expectNoWatcherAfterKill(agent);

  await team.ok(["setup", "--remove"]);
  expect(readFileSync(settings, "utf8")).toBe(mine);
  expect(["hooks", "extensions"].filter((folder) => existsSync(`${team.home}/.copilot/${folder}`))).toEqual([]);
});

testWith("copilot", "claude")("a renamed Copilot is never taken for Claude, but a Claude in its shell is", async () => {
  await using team = new RealTeam(["copilot", "claude"]);
  await team.ok(["setup", "claude"]);
  await team.ok(["hub", "join", "--as", "project-claude"]);
  const { id } = await team.send("ana", "project-claude", "for-claude");
  const [copilot, claude] = [`${team.bin}/.copilot-wrapped`, `${team.bin}/.claude-wrapped`];
  const native = programOf("copilot").replace("/npm-loader.js", `-${process.platform}-${process.arch}/copilot`);
  symlinkSync(native, copilot);
  symlinkSync(programOf("claude"), claude);
  // As in a Claude's shell.
  const outer = ["-e", `CLAUDE_CODE_SESSION_ID=${crypto.randomUUID()}`];
  const window = ["new-session", "-dP", "-F", "#{pane_id}", "-x", "120", "-y", "40", ...outer];
  const agent = await team.agent("copilot", (await team.tmux(...window, copilot, "--yolo")).trim()).ready();
  agent.model.next({ shell: "echo one" });
  await agent.ask("the first prompt");
  await agent.waitForScreen("mock reply");
  expect([sessionRows(team), await receipt(team, id)]).toEqual([[], "pending"]);
  const { json } = await team.belay(["doctor", "--json"]);
  expect(json.filter(({ check }) => check === "hooks")).toMatchObject([
    { status: "ok" },
    { status: "note", detail: expect.stringContaining("copilot ran claude's hooks"), fix: "belay setup copilot" },
  ]);

  // An agent's headless run stays out of the team, so this one gets a terminal, with all of Copilot's variables.
  // Copilot keeps keys from its commands.
  const inner = `ANTHROPIC_API_KEY=${team.env.ANTHROPIC_API_KEY} tmux -L inner new-session -d -x 120 -y 40`;
  agent.model.next({ shell: `${inner} ${claude} --permission-mode manual hello` });
  await agent.ask("start a Claude");
  await agent.until("Claude's mail", () =>
    team.model("claude").requests.some(({ text }) => text.includes("for-claude")),
  );
  expect(sessionRows(team)).toMatchObject([{ host: "claude", name: "project-claude" }]);
});
