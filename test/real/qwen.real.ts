/** Qwen is slow to start, so one agent plays the scenes that other hosts have in several files. */
import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { deliveredIn } from "../../src/delivery/frame.ts";
import { agentsAmong } from "../../src/hosts/agents.ts";
import { readProcess } from "../../src/process/read.ts";
import { sessionRows } from "../support/sessions.ts";
import {
  expectBurst,
  expectMailInTurn,
  expectNoFailedHook,
  expectNoWatcherAfterKill,
  idle,
  join,
  listening,
  ownerOf,
  reaches,
  seen,
  sendHeld,
  statusOf,
} from "./delivery.ts";
import { testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

testWith("qwen")(
  "qwen: mail comes in a turn and wakes it, also after /clear, and a kill leaves no watcher",
  async () => {
    await using team = new RealTeam(["qwen"]);
    const settings = () => JSON.parse(readFileSync(`${team.home}/.qwen/settings.json`, "utf8"));
    const before = settings();
    const agent = await join(team, "qwen", ["--mode", "turn"]);
    const { model } = agent;
    await expectMailInTurn(agent);
    const agents = agentsAmong(team.pids().flatMap((pid) => readProcess(pid) ?? []));
    expect(agents).toMatchObject([{ host: "qwen", process: { pid: ownerOf(agent) } }]);

    await team.ok(["setup", "qwen", "--mode", "live"]);
    const { session } = await statusOf(agent);
    await agent.prompt("/clear");
    await agent.until("a new session", async () => ![session, null].includes((await statusOf(agent)).session));
    await listening(agent);
    // No hook tells of this turn, nor of Esc.
    model.when("wake-up", { hang: true });
    const body = "wake-up 2>&1 Vec<T> &lt;";
    const { id } = await team.send("ana", "project-qwen", body);
    const woken = await agent.waitForRequest("wake-up");
    expect(woken.text).toContain("You are `project-qwen`");
    expect(deliveredIn(woken.latest)).toEqual([`[${id}] from ana: ${body}`]);
    await Promise.all([seen(agent, id), reaches(agent, "working")]);
    await agent.interrupt();
    await idle(agent);
    await expectBurst(agent);
    await idle(agent);

    // Only its transcript shows that a wake was read, and this model would answer before Qwen has written that.
    model.when("mend the roof", async ({ latest }) => {
      await seen(agent, /\[(\w{12})\] .*mend the roof/.exec(latest)?.[1] ?? "");
      return { text: "Later." };
    });
    model.when("This is the only reminder", async ({ latest }) => {
      await seen(agent, /\[(\w{12})\] .*only reminder/.exec(latest)?.[1] ?? "");
      return { text: "I would rather not." };
    });
    await team.ok(["task", "add", "project-qwen", "mend the roof", "--as", "ana"]);
    const told = await agent.until("the asker to be told", async () => (await team.inbox("ana")).join());
    expect(told).toEndWith("Its final text: I would rather not.");
    await idle(agent);

    model.next({ fail: 401, message: "the key has expired" });
    await agent.ask("this will fail");
    expect((await reaches(agent, "failed")).reason).toContain("the key has expired");
    await sendHeld(agent, "while-failed");
    expect(sessionRows(team)).toHaveLength(2);
    expectNoFailedHook(team);
    await expectNoWatcherAfterKill(agent);

    await team.ok(["setup", "qwen", "--remove"]);
    // Qwen has added this itself.
    const { $version, ...after } = settings();
    expect(after).toEqual(before);
  },
);
