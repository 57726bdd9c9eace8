import { expect } from "bun:test";
import { readdirSync } from "node:fs";
import {
  expectNoFailedHook,
  idle,
  listening,
  reaches,
  seen,
  sendHeld,
  statusOf,
  testLiveMode,
  testTurnMode,
} from "./delivery.ts";
import { testWith } from "./support/hosts.ts";
import { offline } from "./support/offline.ts";
import { RealTeam } from "./support/real-team.ts";

testTurnMode("pi");
testLiveMode("pi");

testWith("pi")("pi: it is woken only if unattended, also after /new; Esc, a 401 and a limit show", async () => {
  await using team = new RealTeam(["pi"]);
  const files = () =>
    readdirSync(`${team.home}/.pi/agent`, { recursive: true }).filter((path) => /belay\.js|^ext/.test(`${path}`));
  await team.ok(["setup", "pi"]);
  const agent = await team.launch("pi");
  const { session } = await idle(agent);
  const id = await sendHeld(agent, "before-any-prompt");

  await team.ok(["setup", "pi", "--unattended"]);
  await agent.prompt("/new");
  await listening(agent);
  expect((await agent.waitForRequest("before-any-prompt")).text).toContain("You are `project-pi`");
  await Promise.all([seen(agent, id), idle(agent)]);
  expect((await statusOf(agent)).session).not.toBe(session);

  // A run that it starts is no member, though nothing on its command line shows any more that it is one-off.
  agent.model.next(
    { shell: `pi ${offline.pi.args.join(" ")} inner </dev/null` },
    { text: "from within" },
    { hang: true },
  );
  await agent.ask("start another");
  await agent.waitForRequest("from within");
  expect(await team.member("project-pi-2")).toBeUndefined();
  await reaches(agent, "working");
  await agent.interrupt();
  await idle(agent);

  for (const [fail, message, state] of [
    [401, "the key has expired", "failed"],
    [429, "slow down", "limited"],
  ] as const) {
    agent.model.otherwise = { fail, message };
    await agent.ask(`this ends in ${fail}`);
    expect((await reaches(agent, state)).reason).toContain(message);
  }
  expectNoFailedHook(team);
  await team.ok(["setup", "pi", "--remove"]);
  expect(files()).toEqual([]);
});
