import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { orUndefined } from "../../../src/errors.ts";
import { expectError } from "../../support/expect.ts";
import { Nats } from "../../support/linked.ts";
import { StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam, type Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";
import { Served } from "../serve/served.ts";
import { followManual, mailStore, privateStore, startMcp } from "./support.ts";

const ways: [string, (team: Team) => unknown][] = [
  ["the state folder is deleted", (team) => rmSync(team.state, { recursive: true })],
  ["the state folder is moved", (team) => renameSync(team.state, `${team.root}/aside`)],
  ["the store is moved aside as the manual says", (team) => followManual(team, "Start afresh")],
];

/** Whether the process watches a file, as it does a store's bell. */
const isListening = (pid: number) =>
  readdirSync(`/proc/${pid}/fdinfo`).some((fd) =>
    orUndefined(() => readFileSync(`/proc/${pid}/fdinfo/${fd}`, "utf8").includes("inotify wd:")),
  );

test.each(ways)("when %s, hub mcp goes on in the new store, and all that wait exit 1", async (_, replace) => {
  await using team = await startTeam(["ana", "cy"]);
  await using bob = await startMcp(team, "bob");
  await team.send("ana", "cy", "first");
  const asking = team.start(["send", "bob", "well?", "--as", "ana", "--wait", "1h"]);
  const tasking = team.start(["task", "add", "bob", "do it", "--as", "ana", "--wait", "1h"]);
  const counting = team.start(["watch", "--as", "cy", "--count", "2", "--no-ack"]);
  const following = team.start(["status", "--follow"]);
  await Promise.all([counting.waitForLines(1), following.waitForLines(1)]);
  const waiting = team.start(["wait", "cy"]);
  await waitFor("wait to listen", () => isListening(waiting.pid));
  await waitFor("the wait", () => [asking, tasking].every(({ stderr }) => stderr.includes("waiting")));

  await replace(team);
  await team.ok(["hub", "join", "--as", "ana"]);
  expect(await bob.call("send", { to: "ana", body: "in the live store" })).toStartWith("sent");
  expect(await team.inbox("ana")).toEqual(["in the live store"]);
  for (const waiter of [asking, tasking, counting, following, waiting]) {
    expect(await waiter.done).toMatchObject({ code: 1, stderr: expect.stringContaining("deleted or replaced") });
    expect(waiter.stderr).not.toMatch(/^\s+at /m);
  }
});

/** A team with one idle agent, and the supervisor that it has started. */
async function supervised() {
  const team = await startTeam(["ana"]);
  setUp(team, ["claude"]);
  const agent = await new StandIn(team, "claude").warm();
  const supervisors = (count: number) =>
    waitFor(`${count} supervisors`, () => team.pids("supervise").length === count && team.pids("supervise"));
  await supervisors(1);
  return Object.assign(team, { agent, supervisors });
}

test("the supervisor publishes to a restored store, and ends with the state folder without making another", async () => {
  await using team = await supervised();
  await followManual(team, "Back up");
  await followManual(team, "Restore");
  const other = await new StandIn(team, "claude", { env: { BELAY_AS: "bob" } }).warm();
  await team.agent.kill();
  // Read by hand, since a command that looks would record the death itself.
  using db = new Database(mailStore(team), { readonly: true });
  await waitFor("the death in the new store", () => db.query("SELECT 1 FROM names WHERE state = 'dead'").get());

  expect(other.process.code).toBeUndefined();
  await team.supervisors(1);
  renameSync(team.state, `${team.root}/aside`);
  await team.supervisors(0);
  expect(existsSync(team.state)).toBe(false);
});

test("the supervisor makes way once a newer Belay has migrated its store", async () => {
  await using team = await supervised();
  using db = new Database(privateStore(team));
  db.run("PRAGMA busy_timeout = 30000; PRAGMA user_version = 1000");
  await team.supervisors(0);
  expectError(await team.belay(["supervise"]), 3, "newer");
});

test("a server acknowledges nothing once its store's log has been deleted [Deno too]", async () => {
  await using team = await new Served().enrol();
  await team.serve("--port", "0");
  await team.post("ana", "bob", "before");
  rmSync(`${mailStore(team)}-wal`);
  await expect(team.post("ana", "bob", "after")).rejects.toThrow();
  expect(await team.server.done).toMatchObject({ code: 1, stderr: expect.stringContaining("deleted or replaced") });
  expect(await team.inbox("bob")).toEqual(["before"]);
});

test("a link with nothing to do exits 1 when its store is moved aside", async () => {
  await using team = await startTeam(["ana"]);
  const link = team.start(["hub", "link", (await Nats.start(team)).url]);
  await link.waitForLines(1);
  await followManual(team, "Start afresh");
  expect(await link.done).toMatchObject({ code: 1, stderr: expect.stringContaining("deleted or replaced") });
});

test("a store that is moved without its log is not made anew over it", async () => {
  await using team = await startTeam(["ana"]);
  await using bob = await startMcp(team, "bob");
  renameSync(mailStore(team), `${team.root}/aside.db`);
  expect(await bob.call("send", { to: "ana", body: "x" })).toMatch(/^ERROR .*log is still there/);
  expectError(await team.belay(["hub", "who"]), 3, "log is still there");
});

test("no token of a store that was moved aside speaks for the new name of its row", async () => {
  await using team = new Served();
  const tokenFor = async (name: string) => {
    await team.ok(["hub", "join", "--as", name]);
    return (await team.json(["hub", "token", name]))[0].token;
  };
  const old = [await tokenFor("ci"), await tokenFor("bot")];
  await team.ok(["hub", "remove", "ci"]);
  await followManual(team, "Start afresh");
  const fresh = [await tokenFor("ci"), await tokenFor("bot")];
  await team.serve("--port", "0");
  const answers = await Promise.all([...old, ...fresh].map((token) => team.api(token, "/v1/inbox")));
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 200, 200]);
});
