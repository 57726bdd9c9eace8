import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "shlex";
import { expectError } from "../../support/expect.ts";
import { Nats } from "../../support/linked.ts";
import { killSupervisor } from "../../support/sessions.ts";
import { bodies, StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam, type Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";
import { startServed } from "../serve/served.ts";
import { end, lockedSeconds, mailStore, privateStore, stoppedHolder } from "./support.ts";

/** Far under the 15 s that a command with no deadline waits, and with room for a loaded machine. */
const secondsMax = 5;

const locks: [string, (team: Team) => string, boolean][] = [
  ["the mail store's write lock", mailStore, false],
  ["the private store's write lock", privateStore, false],
  ["the whole mail store", mailStore, true],
];

test.each(locks)("while a stopped process holds %s, a hook gives up and doctor names it", async (_, store, whole) => {
  await using team = await startTeam();
  setUp(team, ["claude"]);
  const agent = new StandIn(team, "claude");
  await agent.fire("start");
  await team.send("ana", "project-claude", "not lost");
  // Nobody can lock the whole of a store that another process has open.
  if (whole) await killSupervisor(team);
  const holder = await stoppedHolder(team, store(team), { whole });

  const command = join([...team.command, "hook", "claude", "UserPromptSubmit"]);
  const [hook, doctor] = await Promise.all([
    agent.run(command, JSON.stringify(agent.input("UserPromptSubmit", { prompt: "go" }))),
    team.belay(["doctor", "--json"]),
  ]);
  expect(hook).toMatchObject({ code: 0, stdout: "" });
  expect(lockedSeconds(hook.stderr)).toBeLessThan(2);
  expect(doctor.json.filter(({ check, status }) => check === "store" && status === "fault")).toMatchObject([
    {
      detail: expect.stringMatching(`${store(team)} is locked by process ${holder.pid} .* stopped`),
      fix: expect.stringContaining(`kill -CONT ${holder.pid}`),
    },
  ]);

  await end(holder);
  expect(bodies(await agent.prompt())).toEqual(["not lost"]);
});

test("--wait and --timeout end a wait for the lock, and what was given up is never stored [Deno too]", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const holder = await stoppedHolder(team, mailStore(team));
  const commands = [
    ["send", "bob", "given up", "--as", "ana", "--wait", "200ms"],
    ["watch", "--as", "bob", "--timeout", "200ms"],
  ];
  for (const result of await Promise.all(commands.map((args) => team.belay(args)))) {
    expectError(result, 1, "belay doctor");
    expect(lockedSeconds(result.stderr)).toBeLessThan(secondsMax);
  }
  expect(await team.inbox("bob", "--peek")).toEqual([]);
  const patient = team.belay(["send", "bob", "waited", "--as", "ana"]);
  await end(holder);
  await patient;
  expect(await team.inbox("bob")).toEqual(["waited"]);
});

test("wait keeps its --timeout with a store that it cannot even open", async () => {
  await using team = await startTeam(["ana"]);
  await stoppedHolder(team, mailStore(team), { whole: true });
  const result = await team.belay(["wait", "ana", "--timeout", "200ms"]);
  expectError(result, 1, "belay doctor");
  expect(lockedSeconds(result.stderr)).toBeLessThan(secondsMax);
});

test("a watcher that meets the lock ends at a signal, and its mail stays pending", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const watcher = team.start(["watch", "--as", "bob"]);
  await waitFor("the watcher", async () => (await team.member("bob")).listening);
  watcher.kill("SIGSTOP");
  await team.send("ana", "bob", "kept");
  const holder = await stoppedHolder(team, mailStore(team));
  watcher.kill("SIGCONT");
  await team.ok(["hub", "who"]);
  watcher.kill();
  await waitFor("the watcher to end", () => watcher.code, 10_000);
  expect(watcher).toMatchObject({ code: 143, stdout: "" });
  await end(holder);
  expect(await team.inbox("bob")).toEqual(["kept"]);
});

test("drain keeps its deadline with the private store locked, and a wrapper still runs its handlers", async () => {
  await using team = await startTeam();
  team.configure('[[drain.handlers]]\nname = "h"\non = ["server.instance.disposed"]\nrun = ["touch", "handled"]\n');
  const script = "echo up; until [ -e go ]; do sleep 0.05; done; exit 7";
  const wrapper = team.start(["drain", "--deadline", "4s", "--", "sh", "-c", script]);
  await wrapper.waitForLines(1);
  await stoppedHolder(team, privateStore(team));
  team.write("go", "");
  const others = await Promise.all([
    team.belay(["drain", "--deadline", "200ms"]),
    team.belay(["drain", "emit", "session.idle", "--deadline", "200ms"]),
  ]);
  for (const result of [await wrapper.done, ...others]) expect(lockedSeconds(result.stderr)).toBeLessThan(secondsMax);
  expect([wrapper, ...others].map(({ code }) => code)).toEqual([7, 1, 1]);
  expect(existsSync(`${team.project}/handled`)).toBe(true);
});

test("a server whose stores are locked answers reads, and stops in good order without storing what waited", async () => {
  await using team = await startServed("--as", "ana");
  const holders = await Promise.all([mailStore, privateStore].map((store) => stoppedHolder(team, store(team))));
  const posted = team.api("ana", "/v1/messages", { to: "bob", body: "given up" });
  expect(await team.pending("bob")).toEqual([]);
  await team.stop("SIGTERM");
  expect((await posted).status).toBeGreaterThanOrEqual(500);
  expect(team.server.code).toBe(0);
  expect(team.server.stderr).not.toContain("accepted requests");
  await Promise.all(holders.map(end));
  expect(await team.inbox("bob")).toEqual([]);
});

test("a server or a link that meets the lock as it starts ends at a signal", async () => {
  await using team = await startTeam(["ana"]);
  await team.ok(["hub", "token", "ana"]);
  const { url } = await Nats.start(team);
  await Promise.all([mailStore, privateStore].map((store) => stoppedHolder(team, store(team))));
  for (const args of [
    ["serve", "--port", "0", "--as", "ana"],
    ["link", url],
  ]) {
    const starting = team.start(["hub", ...args]);
    // Each takes over Ctrl-Z just before its first write.
    const caught = () => /SigCgt:\s(\w+)/.exec(readFileSync(`/proc/${starting.pid}/status`, "utf8"))?.[1];
    await waitFor("its first write", () => BigInt(`0x${caught()}`) & (1n << BigInt(constants.signals.SIGTSTP - 1)));
    starting.kill();
    expect(await starting.done).toMatchObject({ stdout: "", stderr: "" });
  }
});

test("a stopped send --wait keeps its reply from other readers for 10 s from when that came", async () => {
  await using team = (await startTeam(["ana", "bob"])).useClock();
  const asking = team.start(["send", "bob", "well?", "--as", "ana", "--wait", "1h"]);
  const id = await waitFor("the wait", () => /sent (\w+) .*waiting/.exec(asking.stderr)?.[1]);
  asking.kill("SIGSTOP");
  team.skip("1m");
  await team.send("bob", "ana", "yes", "--reply-to", id);
  expect(await team.inbox("ana")).toEqual([]);
  team.skip("10s");
  expect(await team.inbox("ana")).toEqual(["yes"]);
});
