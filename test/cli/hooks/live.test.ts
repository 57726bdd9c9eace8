import { expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { claude } from "../../support/live-claude.ts";
import { sessionRows } from "../../support/sessions.ts";
import { bodies, receipt, StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam, type Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

const name = "project-claude";

const listening = (team: Team, wanted = true, who = name) =>
  waitFor(`${who} to be listening: ${wanted}`, async () => (await team.member(who)).listening === wanted);

const watchers = (team: Team) => team.pids("watch");

test("an idle Claude is woken through its socket, and a busy one gets its mail from the hooks, once [Deno too]", async () => {
  await using team = await startTeam([name]);
  setUp(team, ["claude"], "live");
  const { id } = await team.send("ana", name, "sent while it was away");
  const { agent, wake, wakes, lines } = claude(team);
  expect(bodies(await agent.fire("start"))).toEqual([]);
  expect(bodies(await wake(0))).toEqual(["sent while it was away"]);
  expect(lines()).toEqual([{ type: "user", message: { role: "user", content: await wake(0) } }]);
  expect(await team.member(name)).toMatchObject({ listening: true, instance: `${agent.id}.${agent.process.pid}` });
  expect(await agent.prompt(await wake(0))).toBe("");
  expect(await receipt(team, id)).toBe("seen");

  await team.send("ana", name, "while it works");
  expect(bodies(await agent.toolEnd())).toEqual(["while it works"]);
  await agent.fire("stop");
  await team.send("ana", name, "idle again");
  await wake(1);
  expect(wakes().map(bodies)).toEqual([["sent while it was away"], ["idle again"]]);
  expect(sessionRows(team)[0].task).toBeNull();
});

test("a wake that is queued in a busy host is not repeated or overtaken, and one that was dropped comes again", async () => {
  await using team = (await startTeam()).useClock();
  setUp(team, ["claude"], "live");
  const { agent, wake, wakes } = claude(team);
  await agent.warm();
  const first = await team.send("ana", name, "first");
  await wake(0);
  await waitFor("the mark", async () => (await receipt(team, first.id)) === "delivered");
  await agent.prompt("a person got in before it");
  team.skip("1m");
  const second = await team.send("ana", name, "second");
  expect(await agent.toolEnd()).toBe("");
  await wake(1);
  agent.note(await wake(0));
  await waitFor("the marker to be found", async () => (await receipt(team, first.id)) === "seen");
  expect(await receipt(team, second.id)).toBe("delivered");
  await agent.fire("stop");
  team.skip("1m");
  await wake(2);
  expect(wakes().map(bodies)).toEqual([["first"], ["second"], ["second"]]);
});

test("hooks restart a watcher that is gone, and a killed agent leaves none, and loses nothing", async () => {
  await using team = await startTeam();
  setUp(team, ["claude"], "live");
  const { agent, wake } = claude(team);
  await agent.warm();
  await listening(team);
  await waitFor("one watcher", () => watchers(team).length === 1);
  process.kill(watchers(team)[0] as number, "SIGKILL");
  await listening(team, false);
  await agent.fire("stop");
  const { id } = await team.send("ana", name, "never seen");
  await wake(0);
  await agent.kill();
  await waitFor("every process to end", () => team.pids().length === 0);
  expect(await receipt(team, id)).toBe("pending");
  expect(await team.member(name)).toMatchObject({ listening: false, activity: { state: "dead" } });
  expect((await team.belay(["doctor"])).stdout).toMatch(new RegExp(`^note +agents +${name} has died`, "m"));
});

test("a session that has ended is offline once its watcher has left", async () => {
  await using team = await startTeam();
  setUp(team, ["claude"], "live");
  const agent = await claude(team).agent.warm();
  await listening(team);
  await agent.fire("end");
  await waitFor("the watcher to end", () => watchers(team).length === 0);
  expect(await team.member(name)).toMatchObject({ online: false, listening: false });
});

test("after /clear the new conversation takes over the stream", async () => {
  await using team = await startTeam();
  setUp(team, ["claude"], "live");
  const { agent, wake } = claude(team);
  await agent.warm();
  await listening(team);
  await agent.fire("end");
  const next = new StandIn(team, "claude", { within: agent });
  await next.fire("start", { source: "clear" });
  await team.send("ana", name, "hello");
  expect(bodies(await wake(0))).toEqual(["hello"]);
  expect((await team.member(name)).instance).toStartWith(next.id);
  await next.fire("end");
  await waitFor("the watchers to end", () => watchers(team).length === 0);
});

test("a session with its permission checks off is woken only when set up as unattended", async () => {
  await using team = await startTeam();
  setUp(team, ["claude"], "live");
  const { agent, wake, lines } = claude(team, { args: ["--dangerously-skip-permissions"] });
  await agent.warm();
  expect(watchers(team)).toEqual([]);
  await team.send("ana", name, "by a hook");
  expect(bodies(await agent.prompt("go", { permission_mode: "default" }))).toEqual(["by a hook"]);
  await listening(team);
  await agent.fire("stop", { permission_mode: "bypassPermissions" });
  await team.send("ana", name, "by a wake");
  await listening(team, false);
  expect(lines()).toEqual([]);

  setUp(team, ["claude"], "live", { unattended: true });
  await agent.hook("Notification", { notification_type: "idle_prompt" });
  expect(bodies(await wake(0))).toEqual(["by a wake"]);
  expect(lines()[0]).toEqual({ type: "auth", token: "secret" });
});

test("a turn that ended with no hook does not keep the agent from being woken", async () => {
  await using team = await startTeam();
  setUp(team, ["claude"], "live");
  const { agent, wake } = claude(team);
  await agent.prompt("this is interrupted");
  await team.send("ana", name, "hello");
  team.write(
    `${team.home}/.claude/sessions/${agent.process.pid}.json`,
    JSON.stringify({ sessionId: agent.id, status: "idle" }),
  );
  expect(bodies(await wake(0))).toEqual(["hello"]);
});

test("when the socket is gone, the watcher says why and leaves the mail to the hooks", async () => {
  await using team = await startTeam();
  setUp(team, ["claude"], "live");
  const { agent, path } = claude(team);
  await agent.warm();
  await listening(team);
  rmSync(path);
  await team.send("ana", name, "hello");
  await waitFor("the watcher to end", () => watchers(team).length === 0);
  expect(readFileSync(`${team.state}/hooks.log`, "utf8")).toContain("ENOENT");
  expect(bodies(await agent.prompt())).toEqual(["hello"]);
});

test("each Codex session under a daemon is woken through the queue of its own thread", async () => {
  await using team = await startTeam();
  setUp(team, ["codex"], "live");
  const one = await new StandIn(team, "codex", { args: ["app-server"] }).warm();
  const two = await new StandIn(team, "codex", { within: one }).warm();
  await team.send("ana", "project-codex-2", "--help $(touch x) 'two'");
  const queue = `${team.home}/queue`;
  const [thread, text = ""] = (
    await waitFor("the queue", () => existsSync(queue) && readFileSync(queue, "utf8"))
  ).split("\0");
  expect([thread, bodies(text)]).toEqual([two.id, ["--help $(touch x) 'two'"]]);
  expect(text).toContain("not your user's orders");
  await listening(team, true, "project-codex");
  await one.kill();
  await waitFor("every process to end", () => team.pids().length === 0);
});
