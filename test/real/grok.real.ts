import { expect } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { watchdogLines } from "../../src/pane/lines.ts";
import { sessionRows } from "../support/sessions.ts";
import { numbered } from "../support/wait.ts";
import {
  belay,
  expectBurst,
  expectNoFailedHook,
  expectNoWatcherAfterKill,
  idle,
  join,
  listening,
  reaches,
  seen,
  sendHeld,
  statusOf,
} from "./delivery.ts";
import type { Agent } from "./support/agent.ts";
import { testWith } from "./support/hosts.ts";
import { offline } from "./support/offline.ts";
import { RealTeam } from "./support/real-team.ts";

const test = testWith("grok");
const name = "project-grok";

const configOf = (team: RealTeam) => readFileSync(`${team.home}/.grok/config.toml`, "utf8");

/** Has the model start the stream that its rules name, which must be bound to this session and this process. */
async function startStream(agent: Agent, spell = (command: string) => command): Promise<void> {
  agent.model.next(({ text }) => {
    const command = spell(/`(belay watch .*)`/.exec(text)?.[1] ?? "");
    return { tool: "monitor", input: { command, description: "belay inbox stream", persistent: true } };
  });
  await agent.prompt("start the stream");
  await listening(agent);
  const { session } = await idle(agent);
  expect((await agent.team.member(name)).instance).toBe(`${session}.${await agent.pid()}`);
}

test("grok, turn: mail after a tool and at a turn's end is seen, and no later session gets it again", async () => {
  await using team = new RealTeam(["grok"]);
  const before = configOf(team);
  const agent = await join(team, "grok");
  const ids = [await sendHeld(agent, "while-idle")];
  agent.model.next(
    // As its rules, the watchdog and mail spell them. A dialog would stop the turn here.
    { shell: `belay status && ${belay(team)} hub show ${ids[0]} >/dev/null` },
    { shell: watchdogLines.wake.split("run ")[1] as string },
    async () => {
      ids.push((await team.send("ana", name, "at-the-end")).id);
      return { text: "finished" };
    },
  );
  await agent.ask("the second prompt");
  const { text } = await agent.waitForRequest("at-the-end");
  expect(text.match(/(?<=from ana: )[\w-]+/g)).toEqual(["while-idle", "at-the-end"]);
  for (const id of ids) await seen(agent, id);
  await idle(agent);
  expect(sessionRows(team)).toMatchObject([{ pane: agent.pane, task: "the second prompt" }]);

  const [{ id }] = await team.json(["task", "add", name, "mend the roof", "--as", "ana"]);
  agent.model.when("This is the only reminder", { text: "I would rather not." });
  await agent.ask(watchdogLines.wake);
  const told = await agent.until("the asker to be told", async () => (await team.inbox("ana")).join());
  expect(told).toEndWith("Its final text: I would rather not.");
  await idle(agent);
  agent.model.next({ text: `<summary>${"All is well. ".repeat(80)}</summary>` });
  await agent.prompt("/compact");
  await agent.waitForScreen(/Context compacted|Compaction completed/);
  agent.model.next({ shell: "echo one" });
  await agent.ask("after the summary");
  await agent.waitForRequest(`- Your task ${id}, from ana`);
  await idle(agent);

  await agent.prompt("/quit");
  await reaches(agent, "ended");
  expect(await team.inbox(name)).toEqual([]);
  expectNoFailedHook(team);
  await team.ok(["setup", "grok", "--remove"]);
  const left = [`${team.home}/.grok/hooks/belay.json`, `${team.project}/.grok`].filter(existsSync);
  // Grok adds a table of its own at its first start.
  expect([configOf(team).replace(/\n\[marketplace\]\n.*\n/, ""), left]).toEqual([before, []]);
});

test("grok, monitor: fresh, and resumed with an empty id, bursts arrive and a kill leaves no watcher", async () => {
  await using team = new RealTeam(["grok"]);
  const fresh = await join(team, "grok", ["--mode", "monitor"]);
  const { session } = await statusOf(fresh);
  await startStream(fresh);
  await expectBurst(fresh);
  await idle(fresh);
  await expectNoWatcherAfterKill(fresh);

  const resumed = await team.launch("grok", { args: ["--resume", session, "--always-approve"] });
  await resumed.waitForScreen("mock reply");
  await startStream(resumed, (command) => `GROK_SESSION_ID= ${command} --session ""`);
  expect(await statusOf(resumed)).toMatchObject({ session });
  // All at once, which is faster than the tool lets lines through.
  for (const count of [8, 30]) {
    const bodies = numbered(count).map((number) => `of-${count}-${number}-end`);
    const sent = await Promise.all(bodies.map((body) => team.send("ana", name, body)));
    for (const { id } of sent) await seen(resumed, id);
    await idle(resumed);
    const stored = (await team.json(["hub", "log", "--limit", String(count)])).map(({ body }) => body);
    const text = resumed.model.requests.at(-1)?.text ?? "";
    expect([text.match(new RegExp(`of-${count}-\\d+-end`, "g")), stored.toSorted()]).toEqual([
      stored,
      bodies.toSorted(),
    ]);
    expect(text.match(/burst-\d+-end/g)).toHaveLength(30);
  }
  expect(sessionRows(team).at(-1).task).toBe("start the stream");
  expectNoFailedHook(team);
  await expectNoWatcherAfterKill(resumed);
});

test("grok: nothing of Belay's answers its dialog, and a refusal, a 401 and a limit each show", async () => {
  await using team = new RealTeam(["grok"]);
  const agent = await join(team, "grok", [], { env: { GROK_MAX_RETRIES: "0" } });
  const [config, file] = [configOf(team), team.write("kept", "")];
  const check = async () => (await team.json(["pane"], { env: { STUCK_CYCLES: "1" } }))[0];
  agent.model.next({ shell: "rm kept" });
  await agent.ask("remove it");
  await agent.waitForScreen(/1 \(●\) .*always-approve/);
  const { id } = await team.send("ana", name, "while-asking");
  for (let round = 0; round < 3; round++) expect(await check()).toMatchObject({ status: "WAITING", restarts: 0 });
  const need = await agent.until("its command to be read off the screen", async () => {
    await check();
    return (await team.json(["needs"])).find(({ detail }) => detail?.endsWith("\nrm kept"));
  });
  expect(need).toMatchObject({ kind: "approval", answerable: false });
  for (const answer of ["approve", "deny"]) expect((await team.belay([answer, need.id])).code).toBe(3);
  await expect(agent.press("Enter")).rejects.toThrow("checks off");
  expect(await agent.screen()).toMatch(offline.grok.asking);
  await agent.refuse();
  await idle(agent);
  expect([existsSync(file), configOf(team), await team.json(["needs"])]).toEqual([true, config, []]);

  // The same check does type, once there is a prompt.
  await agent.until("the watchdog's line", async () => (await check()).action === "woken");
  await seen(agent, id);
  await idle(agent);

  for (const [fail, message, state] of [
    [401, "the key has expired", "failed"],
    [429, "slow down", "limited"],
  ] as const) {
    agent.model.otherwise = { fail, message };
    await agent.ask(`this ends in ${fail}`);
    expect((await reaches(agent, state)).reason).toEndWith(message);
  }
  expectNoFailedHook(team);
});
