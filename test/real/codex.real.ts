import { expect } from "bun:test";
import { sessionRows } from "../support/sessions.ts";
import { receipt } from "../support/stand-in.ts";
import {
  belay,
  idle,
  join,
  listening,
  seen,
  sendAfterEscape,
  sendHeld,
  testLiveMode,
  testTurnMode,
} from "./delivery.ts";
import { testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

testTurnMode("codex");
testLiveMode("codex");

testWith("codex")("codex: mail in a queue that Esc has paused is not repeated, and follows the next turn", async () => {
  await using team = new RealTeam(["codex"]).useClock();
  const agent = await join(team, "codex");
  const id = await sendAfterEscape(agent);
  await agent.until("the wake", async () => (await receipt(team, id)) === "delivered");
  team.skip("1m");
  await agent.ask("the next prompt");
  await seen(agent, id);
  await idle(agent);
  expect((await agent.ask("the last prompt")).text.match(/after-escape/g)).toHaveLength(1);
});

testWith("codex")("codex: two sessions under one daemon have their own mail, and answer from the sandbox", async () => {
  await using team = new RealTeam(["codex"]);
  const one = await join(team, "codex", [], { args: [] });
  const two = await team.launch("codex", { args: [] });
  expect((await two.ask("the other's prompt")).text).toContain("You are `project-codex-2`");
  await Promise.all([idle(two, "project-codex-2"), listening(one), listening(two, "project-codex-2")]);
  const [first, second] = sessionRows(team);
  expect(second).toMatchObject({ owner: first.owner, shared: 1, pane: null });

  // HOME is read-only only inside the sandbox.
  two.model.when("for-two", { shell: `touch ~/outside || ${belay(team)} send ana sandboxed` });
  const { id } = await team.send("ana", "project-codex-2", "for-two");
  expect((await two.waitForRequest("for-two")).text).toContain("the other's prompt");
  await seen(two, id);
  const answer = await two.until("the answer", async () => (await team.json(["inbox", "--as", "ana"]))[0]);
  expect(answer).toMatchObject({ from: "project-codex-2", body: "sandboxed" });
  expect((await one.ask("anything for me?")).text).not.toContain("for-two");
});

testWith("codex")(
  "codex: only the conversation on screen is woken, after /new, /fork, /clear and /resume",
  async () => {
    await using team = new RealTeam(["codex"]);
    const agent = await join(team, "codex");
    const leave = async (command: string, sign: RegExp) => {
      await Promise.all([idle(agent), listening(agent)]);
      await agent.until("the turn's end", async () => !(await agent.screen()).includes("esc to interrupt"));
      await agent.prompt(command);
      await agent.waitForScreen(sign);
      return sendHeld(agent, `after ${command}`);
    };
    const empty = /^(?!.*mock reply).*Ask Codex to do anything/s;

    const afterNew = await leave("/new", empty);
    const { text } = await agent.ask("the second conversation, whose name is too long for the title of a terminal");
    expect([text.includes("after /new"), text.includes("the first prompt")]).toEqual([true, false]);
    await seen(agent, afterNew);

    const afterFork = await leave("/fork", /Fork created/);
    expect((await agent.ask("in the fork")).latest).toContain("after /fork");
    await seen(agent, afterFork);
    await idle(agent);
    await agent.prompt("/rename the fork");
    await agent.waitForScreen(/· the fork/);

    const afterClear = await leave("/clear", empty);
    await agent.prompt(`/resume ${sessionRows(team).at(-1).id}`);
    await agent.waitForScreen(/in the fork/);
    const resumed = await agent.ask("back again");
    expect([resumed.text.includes("in the fork"), resumed.latest.includes("after /clear")]).toEqual([true, true]);
    await seen(agent, afterClear);

    await Promise.all([idle(agent), listening(agent)]);
    await team.send("ana", "project-codex", "after /resume");
    await agent.waitForScreen("after /resume");
    expect(await team.member("project-codex-2")).toBeUndefined();
  },
);
