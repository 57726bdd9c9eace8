import { expect, test } from "bun:test";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expectError } from "../../support/expect.ts";
import { isRunning } from "../../support/running.ts";
import { startTeam } from "../../support/team.ts";
import { numbered, waitFor } from "../../support/wait.ts";
import { exits, FakeAgent, grokSessions, listening } from "./support.ts";

test("relaunches take over while mail flows, with no gap and no repeat", async () => {
  await using team = await startTeam(["ana"]);
  const owner = team.spawn(["sleep", "600"]);
  const launch = () => team.start(["watch", "--as", "bob", "--json", "--session", "s", "--owner", String(owner.pid)]);
  const watchers = [launch()];
  await listening(team, "bob");
  const sending = team.sendAll("ana", "bob", numbered(20));
  for (let round = 0; round < 3; round++) {
    watchers.push(launch());
    expect((await watchers[round]?.done)?.code).toBe(0);
    expect(await team.member("bob")).toMatchObject({ listening: true, instance: `s.${owner.pid}` });
  }
  await sending;
  const bodies = () => watchers.flatMap((watcher) => watcher.json.map(({ body }) => body));
  await waitFor("the last message", () => bodies().includes("20"));
  expect(bodies()).toEqual(numbered(20));
  expect((await exits(team)).map(({ cause }) => cause)).toEqual(["superseded", "superseded", "superseded"]);
});

test("a relaunch takes over from a watcher whose reader has stalled, and gets what that one could not hand over", async () => {
  await using team = await startTeam(["ana", "bob"]);
  await team.sendAll("ana", "bob", numbered(2));
  const flags = ["watch", "--as", "bob", "--json", "--owner", "none"];
  const stalled = team.spawn(["bash", "-c", `exec 3>&1; { belay ${flags.join(" ")}; echo $? >&3; } | sleep 600`]);
  await listening(team, "bob");
  const next = team.start(flags);
  expect(await stalled.waitForLines(1)).toEqual(["0"]);
  await next.waitForLines(2);
  expect(next.json.map(({ body }) => body)).toEqual(["1", "2"]);
});

test("a relaunch keeps its guessed label, though a newer session folder has appeared", async () => {
  await using team = await startTeam();
  grokSessions(team, ["mine"]);
  const grok = await FakeAgent.start(team, "grok");
  const old = await grok.run("belay watch --as bob");
  await listening(team, "bob");
  grokSessions(team, ["mine", "newer"]);
  await grok.run("belay watch --as bob");
  expect(await old.exitCode()).toBe(0);
  expect(await listening(team, "bob")).toBe(`mine.${grok.pid}`);
});

test("a bounded watch holds no name and evicts nobody, and still ends with its owner", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const owner = team.spawn(["sleep", "600"]);
  const bounded = team.start(["watch", "--as", "bob", "--count", "2", "--owner", String(owner.pid)]);
  await team.send("ana", "bob", "one");
  await bounded.waitForLines(1);
  expect(await team.member("bob")).toMatchObject({ listening: false, instance: null });
  const service = team.start(["watch", "--as", "bob", "--owner", "none"]);
  await listening(team, "bob");
  expectError(await team.belay(["watch", "--as", "bob", "--timeout", "100ms", "--owner", "none"]), 4, "timed out");
  expectError(await team.belay(["watch", "--as", "bob", "--owner", String(owner.pid)]), 3, "a service");
  owner.kill();
  expect((await bounded.done).code).toBe(0);
  expect(isRunning(service.pid)).toBe(true);
  expect((await exits(team)).map(({ cause }) => cause)).toEqual(["owner-died", "refused", "timeout"]);
});

test("the name of a watcher that was killed is free at once", async () => {
  await using team = await startTeam();
  const [one, two] = [team.spawn(["sleep", "600"]), team.spawn(["sleep", "600"])];
  const killed = team.start(["watch", "--as", "bob", "--owner", String(one.pid)]);
  await listening(team, "bob");
  killed.kill("SIGKILL");
  await killed.done;
  expect(await exits(team)).toMatchObject([{ cause: "killed", instance: `shell.${one.pid}` }]);
  team.start(["watch", "--as", "bob", "--owner", String(two.pid)]);
  expect(await listening(team, "bob")).toBe(`shell.${two.pid}`);
  expect(await exits(team)).toMatchObject([{ cause: "killed", instance: `shell.${one.pid}` }]);
});

test("a watcher whose output is /dev/null is refused, never listens, and leaves its reason", async () => {
  await using team = await startTeam(["ana", "bob"]);
  await team.send("ana", "bob", "kept");
  expect((await team.shell("belay watch --as bob --owner none >/dev/null 2>&1")).code).toBe(3);
  expect(await team.member("bob")).toMatchObject({ listening: false, unread: 1 });
  expect(await exits(team)).toMatchObject([
    { name: "bob", cause: "refused", reason: expect.stringContaining("/dev/null") },
  ]);
});

test("a signal, a closed reader and a reached count each leave their reason", async () => {
  await using team = await startTeam(["ana"]);
  const watcher = team.start(["watch", "--as", "bob", "--owner", "none"]);
  await listening(team, "bob");
  watcher.kill("SIGHUP");
  expect((await watcher.done).code).toBe(129);
  await team.sendAll("ana", "bob", numbered(2));
  await team.shell("belay watch --as bob --owner none 2>/dev/null | head -1");
  await team.ok(["watch", "--as", "bob", "--owner", "none", "--count", "1"]);
  expect(await exits(team)).toMatchObject([
    { cause: "count" },
    { cause: "reader-closed" },
    { cause: "signal", reason: "it was sent SIGHUP" },
  ]);
});

test("a hang-up ends a watcher, but not one that was started with nohup", async () => {
  await using team = await startTeam();
  const service = (name: string) => [...team.command, "watch", "--as", name, "--owner", "none"];
  const [plain, kept] = [team.spawn(service("ana")), team.spawn(["nohup", ...service("bob")])];
  for (const name of ["ana", "bob"]) await listening(team, name);
  for (const watcher of [kept, plain]) watcher.kill("SIGHUP");
  expect((await plain.done).code).toBe(129);
  await team.send("ana", "bob", "still here");
  await kept.waitForLines(1);
  kept.kill("SIGTERM");
  expect((await kept.done).code).toBe(143);
});

test("a signal ends a watcher that is still trying to reach its hub", async () => {
  await using team = await startTeam();
  await using away = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(away, "listening");
  const BELAY_URL = `http://127.0.0.1:${(away.address() as AddressInfo).port}`;
  const watcher = team.start(["watch", "--as", "bob"], { env: { BELAY_URL, BELAY_TOKEN: "made-up" } });
  await once(away, "connection");
  watcher.kill("SIGTERM");
  expect((await watcher.done).code).toBe(143);
});
