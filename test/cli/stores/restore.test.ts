import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readdirSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { expectError } from "../../support/expect.ts";
import { StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam, type Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";
import { Served, startOnSocket } from "../serve/served.ts";
import { followManual, mailStore, startMcp } from "./support.ts";

const backUp = (team: Team) => team.ok(["hub", "backup", "copy.db"]);
const restore = async (team: Team, file = "copy.db") => (await team.json(["hub", "restore", file]))[0];
const history = async (team: Team) => (await team.json(["hub", "log"])).map(({ body }) => body);
const ruin = (team: Team) => writeFileSync(mailStore(team), "not a database\n".repeat(4096));

test("the manual's backup and restore work while agents run, and what was replaced can be restored [Deno too]", async () => {
  await using team = await startTeam(["ana"]);
  await using bob = await startMcp(team, "bob");
  const watcher = team.start(["watch", "--as", "cy"]);
  await waitFor("the watcher", async () => (await team.member("cy"))?.listening);
  await bob.call("send", { to: "ana", body: "before" });
  await followManual(team, "Back up");
  expect(statSync(`${team.home}/belay-backup.db`).mode & 0o777).toBe(0o600);
  await bob.call("send", { to: "ana", body: "between" });

  const { stdout } = await followManual(team, "Restore");
  expect(await bob.call("send", { to: "ana", body: "after" })).toStartWith("sent");
  expect(await team.inbox("ana")).toEqual(["before", "after"]);
  expectError(await watcher.done, 1, "deleted or replaced");

  expect(await restore(team, /kept as (.*)/.exec(stdout)?.[1])).toMatchObject({ messages: 2, members: 3 });
  await team.send("bob", "ana", "undone");
  expect(await team.inbox("ana")).toEqual(["before", "between", "undone"]);
});

test("every send that was acknowledged during a restore is in the restored store or the kept one", async () => {
  await using team = await startTeam(["ana", "bob"]);
  await backUp(team);
  await using bob = await startMcp(team, "bob");
  const restoring = team.start(["hub", "restore", "copy.db", "--json"]);
  const acknowledged: string[] = [];
  let count = 0;
  const keepSending = async (send: (body: string) => Promise<boolean>) => {
    for (let last = false; !last; ) {
      last = restoring.code !== undefined;
      const body = String(++count);
      if (await send(body)) acknowledged.push(body);
      else expect(last).toBe(false);
    }
  };
  await Promise.all([
    keepSending(async (body) => (await bob.call("send", { to: "ana", body })).startsWith("sent")),
    keepSending(async (body) => (await team.belay(["send", "ana", body, "--as", "bob"])).code === 0),
  ]);
  const live = await history(team);
  await restore(team, (await restoring.done).json[0].kept);
  const kept = await team.inbox("ana");
  expect(live.length).toBeGreaterThan(1);
  expect([...kept, ...live]).toEqual(expect.arrayContaining(acknowledged));
});

test("a connection that knows nothing of restores can neither send into the kept store nor harm the new one", async () => {
  await using team = await startTeam(["bob"]);
  await team.send("ana", "bob", "backed up");
  await backUp(team);
  const older = new Database(mailStore(team));
  older.run("UPDATE messages SET body = 'only in the old log'");
  await restore(team);
  await using ana = await startMcp(team, "ana");
  await ana.call("send", { to: "bob", body: "only in the new log" });
  const send = "INSERT INTO messages (id, at, sender, target, hops, bytes, body) VALUES ('x', 0, 1, 1, 0, 1, 'x')";
  for (const sql of [send, "UPDATE receipts SET state = 1"]) expect(() => older.run(sql)).toThrow("was replaced");
  older.run("PRAGMA wal_checkpoint(TRUNCATE)");
  older.close(true);
  expect(await team.inbox("bob")).toEqual(["backed up", "only in the new log"]);
});

test("a remote reader misses no new mail after a store that cannot be read is restored", async () => {
  await using team = await startOnSocket();
  await backUp(team);
  const watcher = team.start(["watch", "--no-ack", "--json"], team.far("bob", { BELAY_RETRY_FOR: "1m" }));
  for (const body of ["lost", "lost too"]) await team.post("ana", "bob", body);
  await watcher.waitForLines(2);
  await team.stop("SIGTERM");
  ruin(team);
  const ruined = readFileSync(mailStore(team));
  expect(readFileSync((await restore(team)).kept).equals(ruined)).toBe(true);
  await team.again();
  await team.post("ana", "bob", "new");
  await watcher.waitForLines(3);
  expect(watcher.json[2].body).toBe("new");
});

test("a restore keeps the tokens of those in both stores, and brings no other to life", async () => {
  await using team = await new Served().enrol();
  await backUp(team);
  await team.ok(["hub", "remove", "cy"]);
  await team.ok(["hub", "join", "--as", "late"]);
  const [{ token: late }] = await team.json(["hub", "token", "late"]);
  ruin(team);
  expect(await restore(team)).toMatchObject({ revoked: 2 });
  await team.ok(["hub", "join", "--as", "late"]);
  await team.serve("--port", "0");
  const answers = await Promise.all(["ana", "cy", late].map((as) => team.api(as, "/v1/inbox")));
  expect(answers.map(({ status }) => status)).toEqual([200, 401, 401]);
});

test("an agent that started after the backup has its name back at its next hook", async () => {
  await using team = await startTeam(["project-claude"]);
  setUp(team, ["claude"]);
  await backUp(team);
  const agent = await new StandIn(team, "claude").warm();
  await restore(team);
  await agent.prompt();
  expect(await agent.name()).toBe("project-claude");
  expect(await team.member("project-claude")).toMatchObject({ rooms: ["project"] });
});

test("a restore that was cut short is refused by name, and is finished by another", async () => {
  await using team = await startTeam(["bob"]);
  await team.send("ana", "bob", "backed up");
  await backUp(team);
  renameSync(mailStore(team), `${team.root}/kept.db`);
  symlinkSync("being-restored", mailStore(team));
  expectError(await team.belay(["inbox", "--as", "bob"]), 3, "cut short", "belay hub restore");
  expect(await restore(team)).toMatchObject({ kept: null });
  expect(await team.inbox("bob")).toEqual(["backed up"]);
});

test("an unfit file is refused with nothing changed, and a backup overwrites nothing", async () => {
  await using team = await startTeam();
  expectError(await team.belay(["hub", "backup", "copy.db"]), 2, "no mail store");
  await team.send("bob", "bob", "stays");
  await backUp(team);
  const copy = readFileSync(`${team.project}/copy.db`);
  const newer = Buffer.from(copy);
  newer.writeUInt32BE(99, 60);
  const files = readdirSync(`${team.state}/mail`);
  const cases: [string, string, number, string][] = [
    ["restore", "missing.db", 2, "not a file"],
    ["restore", mailStore(team), 2, "the store itself"],
    ["restore", team.write("empty.db", ""), 3, "not a sound mail store"],
    ["restore", team.write("notes.txt", "words\n".repeat(999)), 3, "not a sound mail store"],
    ["restore", team.write("cut.db", copy.subarray(0, -1)), 3, "cut short"],
    ["restore", team.write("zeroed.db", Buffer.from(copy).fill(0, 4096, 8192)), 3, "not a sound mail store"],
    ["restore", team.write("newer.db", newer), 3, "newer.db has format 99"],
    ["backup", "copy.db", 3, "exists already"],
    ["backup", "no/such/folder.db", 1, "cannot write"],
  ];
  for (const [verb, file, code, phrase] of cases) expectError(await team.belay(["hub", verb, file]), code, phrase);
  expect(readdirSync(`${team.state}/mail`)).toEqual(files);
  expect(readFileSync(`${team.project}/copy.db`).equals(copy)).toBe(true);
  expect(await history(team)).toEqual(["stays"]);
});
