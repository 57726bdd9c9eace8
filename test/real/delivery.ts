/** What every real host must show. */
import { expect } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { pidOf } from "../../src/process/identity.ts";
import { isRunning, type Json } from "../support/running.ts";
import { sessionRows } from "../support/sessions.ts";
import { receipt } from "../support/stand-in.ts";
import { numbered } from "../support/wait.ts";
import type { Agent } from "./support/agent.ts";
import { type RealHost, testWith } from "./support/hosts.ts";
import { type LaunchOptions, RealTeam } from "./support/real-team.ts";

export const nameOf = ({ host }: Agent) => `project-${host}`;

export const belay = (team: RealTeam) => `${team.state}/bin/belay`;

export async function statusOf(agent: Agent, name = nameOf(agent)): Promise<Json> {
  return (await agent.team.json(["status"])).find((status) => status.name === name);
}

/** Gives its status, once that is in this state. */
export function reaches(agent: Agent, state: string, name = nameOf(agent)): Promise<Json> {
  return agent.until(`${name} to be ${state}`, async () => {
    const status = await statusOf(agent, name);
    return status?.state === state && status;
  });
}

export const idle = (agent: Agent, name?: string) => reaches(agent, "idle", name);

/** Long enough for a status file, a screen and a watcher to have had their say. */
const settleMs = 2000;

export async function expectToStay(probe: () => Promise<string>, value: string): Promise<void> {
  for (const end = performance.now() + settleMs; performance.now() < end; await Bun.sleep(250)) {
    expect(await probe()).toBe(value);
  }
}

/** Sends a message that nothing may hand over. Gives its id. */
export async function sendHeld(agent: Agent, body: string): Promise<string> {
  const { id } = await agent.team.send("ana", nameOf(agent), body);
  await expectToStay(async () => `${body}: ${await receipt(agent.team, id)}`, `${body}: pending`);
  return id;
}

export function listening(agent: Agent, name = nameOf(agent)) {
  return agent.until(`${name} to listen`, async () => (await agent.team.member(name))?.listening);
}

export function seen(agent: Agent, id: string) {
  return agent.until(`${id} to be seen`, async () => (await receipt(agent.team, id)) === "seen");
}

/** Pi has no permission checks, so mail wakes it only after a setup with this flag. */
export const wakeable = (host: RealHost) => (host === "pi" ? ["--unattended"] : []);

/** Sets the host up, starts it, and has a first turn, in which it is told who it is. */
export async function join(team: RealTeam, host: RealHost, setup: string[] = [], options?: LaunchOptions) {
  await team.ok(["setup", host, ...setup, ...wakeable(host)]);
  const agent = await team.launch(host, options);
  // Grok's rules are a file, which has no name in it.
  const told = host === "grok" ? "You are on a team" : `You are \`project-${host}\``;
  expect((await agent.ask("the first prompt")).text).toContain(told);
  await idle(agent);
  return agent;
}

export function expectNoFailedHook(team: RealTeam): void {
  const log = `${team.state}/hooks.log`;
  expect(existsSync(log) ? readFileSync(log, "utf8") : "").toBe("");
}

/** Claude repeats a Stop hook's text within one request. A second delivery would have another marker, and is kept. */
function deliveries(text: string): string {
  const found = text.match(/^.*\[\w{12}\] from [\s\S]*?\[belay receipt \w+\]/gm) ?? [];
  return [...new Set(found.map((delivery) => delivery.replace(/^.*?(?=\[\w{12}\] from )/, "")))].join("\n");
}

/** Sends 30 messages 0.3 s apart. All must reach the model once and in order, and become seen. */
export async function expectBurst(agent: Agent, nudge?: () => Promise<unknown>): Promise<void> {
  const bodies = numbered(30).map((number) => `burst-${number}-end`);
  const ids = [];
  for (const body of bodies) {
    ids.push((await agent.team.send("ana", nameOf(agent), body)).id);
    await Bun.sleep(300);
  }
  await nudge?.();
  const { text } = await agent.waitForRequest("burst-30-end");
  expect(deliveries(text).match(/burst-\d+-end/g)).toEqual(bodies);
  for (const id of ids) await seen(agent, id);
}

/** The process that runs the team's latest session. */
export function ownerOf({ team }: Agent): number {
  const owner = pidOf(sessionRows(team).at(-1).owner);
  expect(team.pids()).toContain(owner);
  return owner;
}

export async function expectNoWatcherAfterKill(agent: Agent): Promise<void> {
  const watchers = agent.team.pids("watch");
  expect(watchers).toHaveLength(1);
  process.kill(ownerOf(agent), "SIGKILL");
  await agent.until("the watcher to end", () => !watchers.some(isRunning));
  expect((await agent.team.member(nameOf(agent))).listening).toBe(false);
}

/** In turn mode, mail comes at a prompt, between tools and at the end, and is seen. */
export async function expectMailInTurn(agent: Agent): Promise<void> {
  const { team, host } = agent;
  const ids: string[] = [];
  const send = async (body: string) => ids.push((await team.send("ana", nameOf(agent), body)).id);
  const from = agent.model.requests.length;
  await send("with-the-prompt");
  agent.model.next(
    async () => (await send("between-tools")) && { shell: "echo done" },
    async () => (await send("at-the-end")) && { text: "finished" },
  );
  await agent.ask("the second prompt");
  await agent.waitForRequest("at-the-end");
  const arrived = agent.model.requests.slice(from).map(({ text }) => deliveries(text).match(/(?<=from ana: )[\w-]+/g));
  expect(arrived).toEqual([1, 2, 3].map((count) => ["with-the-prompt", "between-tools", "at-the-end"].slice(0, count)));
  for (const id of ids) await seen(agent, id);
  await idle(agent);
  expect(sessionRows(team)).toMatchObject([{ host, pane: agent.pane, task: "the second prompt" }]);
}

export function testTurnMode(host: RealHost, options?: LaunchOptions): void {
  testWith(host)(`${host}, turn: mail comes at a prompt, between tools and at a turn's end, and is seen`, async () => {
    await using team = new RealTeam([host]);
    const agent = await join(team, host, ["--mode", "turn"], options);
    await expectMailInTurn(agent);
    await expectBurst(agent, () => agent.prompt("the third prompt"));
    expectNoFailedHook(team);
  });
}

export function testLiveMode(host: RealHost): void {
  testWith(host)(
    `${host}, live: mail wakes it, it answers, a burst arrives, and SIGKILL leaves no watcher`,
    async () => {
      await using team = new RealTeam([host]);
      const agent = await join(team, host);
      await listening(agent);
      agent.model.when("wake-up", { shell: `${belay(team)} send ana awake` });
      const { id } = await team.send("ana", nameOf(agent), "wake-up");
      await agent.waitForRequest("wake-up");
      await seen(agent, id);
      const answer = await agent.until("the answer", async () => (await team.json(["inbox", "--as", "ana"]))[0]);
      expect(answer).toMatchObject({ from: nameOf(agent), body: "awake" });
      await idle(agent);

      await expectBurst(agent);
      await idle(agent);
      expectNoFailedHook(team);
      await expectNoWatcherAfterKill(agent);
    },
  );
}

/** Ends a turn with Esc, which fires no hook, and sends a message. Gives its id. */
export async function sendAfterEscape(agent: Agent): Promise<string> {
  agent.model.next({ hang: true });
  await agent.ask("this will hang");
  await agent.press("Escape");
  return (await agent.team.send("ana", nameOf(agent), "after-escape")).id;
}
