import { expect, test } from "bun:test";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { AgmsgStore, agmsgDir, atMinute, writeRoster } from "../support/agmsg.ts";
import { expectError } from "../support/expect.ts";
import { startTeam, type Team } from "../support/team.ts";

const command = ["hub", "import", "agmsg"];
const nothing = { members: 0, rooms: 0, memberships: 0, messages: 0, unread: 0 };
const run = async (team: Team, ...args: string[]) => (await team.json([...command, ...args]))[0];
const history = async (team: Team) => (await team.scene(["hub", "log"])).map(({ body }) => body);

function fingerprint(dir: string) {
  return ["", ...readdirSync(dir, { recursive: true })].sort().map((file) => {
    const stat = statSync(`${dir}/${file}`);
    return [file, stat.mtimeMs, stat.isFile() && Bun.hash(readFileSync(`${dir}/${file}`))];
  });
}

test("teams become rooms, history keeps its times, unread mail is pending, and agmsg's files are untouched [Deno too]", async () => {
  await using team = await startTeam(["bob"]);
  const dir = agmsgDir(team);
  writeRoster(team, "shop", ["ana", "bob"]);
  team.write(`${dir}/teams/ops/config.json`, '\ufeff{\r\n// by hand\r\n"agents": {"bob": {"type": "codex"}}}\r\n');
  team.write(`${dir}/teams/.DS_Store`, "");
  // As after a crash: all its mail is still in the log.
  using live = new AgmsgStore(`${team.root}/messages.db`, "rowsOnly");
  const odd = 'it\'s "two"\r\nlines\0 é\u001b';
  live.row(odd, 2);
  live.row("read", 1, { read_at: atMinute(3), from_agent: "gone" });
  mkdirSync(`${dir}/db`);
  for (const file of ["messages.db", "messages.db-wal"]) copyFileSync(`${team.root}/${file}`, `${dir}/db/${file}`);
  const before = fingerprint(dir);
  team.env.TMPDIR = `${team.root}/tmp`;
  mkdirSync(team.env.TMPDIR);

  const counts = { members: 2, rooms: 2, memberships: 3, messages: 2, unread: 1 };
  const report = { dir, ...counts, renamed: [], merged: ["bob"], skipped: [] };
  expect(await run(team, "--dry-run")).toEqual({ ...report, dryRun: true });
  expect(await run(team)).toEqual({ ...report, dryRun: false });
  expect([fingerprint(dir), readdirSync(team.env.TMPDIR)]).toEqual([before, []]);
  expect(await team.scene(["hub", "log"])).toMatchObject([
    { from: "gone", to: "bob", body: "read", at: "2026-03-01T10:01:00.000Z" },
    { from: "ana", to: "bob", body: odd, at: "2026-03-01T10:02:00.000Z" },
  ]);
  expect(await team.member("bob")).toMatchObject({ rooms: ["ops", "shop"], unread: 1 });
  expect(await team.inbox("bob")).toEqual([odd]);

  await team.scene(["hub", "prune", "--older-than", "1s"]);
  await team.scene(["hub", "remove", "ana"]);
  expect(await run(team)).toMatchObject(nothing);
  expect([await history(team), await team.member("ana")]).toEqual([[], undefined]);
});

test("a message is imported once and is unread as agmsg sees it, whichever tables and stores hold it", async () => {
  await using team = await startTeam();
  const storage = `${team.root}/elsewhere`;
  team.env.AGMSG_STORAGE_PATH = storage;
  using shared = new AgmsgStore(`${storage}/messages.db`, "mirrored");
  shared.read(shared.row("an old row, read by an event", 1));
  const synced = shared.row("UNREAD old row, copied for sync", 2);
  shared.event("UNREAD old row, copied for sync", 2, { seq: synced - 1e9, id: String(synced), legacy_id: synced });
  const cursor = shared.event("behind the cursor", 3, { legacy_id: shared.row("behind the cursor", 3) });
  shared.run("INSERT INTO read_cursors VALUES ('shop', 'bob', ?)", [cursor]);
  shared.event("UNREAD in both", 4, { legacy_id: shared.row("UNREAD in both", 4) });
  shared.read("UNREAD in both", "ana");
  shared.event("read out of order", 4);
  shared.read("read out of order");
  shared.event("moved, then read", 6, { team: "shop" });
  using own = new AgmsgStore(`${storage}/teams/shop/messages.db`, "withEvents");
  own.event("moved, then read", 6);
  own.read("moved, then read");
  own.event("UNREAD in its own store", 5);

  expect(await run(team)).toMatchObject({ messages: 7, unread: 3, skipped: [] });
  const unread = ["UNREAD old row, copied for sync", "UNREAD in both", "UNREAD in its own store"];
  expect(await history(team)).toEqual([
    "an old row, read by an event",
    unread[0],
    "behind the cursor",
    unread[1],
    "read out of order",
    unread[2],
    "moved, then read",
  ]);
  // Renaming rewrites agmsg's history.
  for (const table of ["messages", "events"]) shared.run(`UPDATE ${table} SET from_agent = 'anna'`);
  for (const _ of [1, 2]) shared.row("twice", 7);
  expect(await run(team)).toMatchObject({ members: 1, messages: 2 });
  expect(await team.inbox("bob")).toEqual([...unread, "twice", "twice"]);
});

test("a name that does not fit is mapped and reported, to no one else's inbox, and the same in every run", async () => {
  await using team = await startTeam(["Zoe-B"]);
  await team.scene(["hub", "join", "dev", "--as", "Zoe-B"]);
  const long = "x".repeat(70);
  writeRoster(team, "ana", ["ana", "Ana", "belay-alerts", "dev", long, "Zoë B", "太郎", "花子"]);
  writeRoster(team, "チーム", []);
  using store = new AgmsgStore(`${agmsgDir(team)}/db/messages.db`, "rowsOnly");
  const renamed = async () => (await run(team)).renamed.map(({ from, to }: Record<string, string>) => `${from}>${to}`);
  const first = await renamed();
  expect(first).toEqual([
    "Zoë B>Zoe-B-2",
    "ana>ana-2",
    "belay-alerts>belay-alerts-2",
    "dev>dev-2",
    `${long}>${long.slice(0, 52)}`,
    "太郎>agent",
    "花子>agent-2",
    "ana>ana-room",
    "チーム>team",
  ]);
  writeRoster(team, "a", ["agent"]);
  store.row("for the first", 1, { to_agent: "太郎" });
  expect(await renamed()).toEqual([...first, "agent>agent-3"]);
  expect(await team.inbox("agent")).toEqual(["for the first"]);
  expect((await team.ok(command)).stdout).toContain('the member "花子" is named agent-2 here');
});

test("what cannot be imported is named, and a file that cannot be read stops the import before it adds anything", async () => {
  await using team = await startTeam();
  const dir = agmsgDir(team);
  expectError(await team.belay(command), 2, "has neither db/messages.db");
  expectError(await team.belay(["hub", "import", "slack"]), 2, "only agmsg");
  team.write(writeRoster(team, "shop", []), '{\n"agents": {"ana" {}}}');
  expectError(await team.belay(command), 2, /shop\/config.json: line 2/);
  writeRoster(team, "shop", ["ana"]);
  team.write(`${dir}/db/messages.db`, "not a store, though it is long enough to be taken for one");
  expectError(await team.belay(command), 2, "as agmsg's store");
  expect(await team.scene(["hub", "who"])).toEqual([]);

  using store = new AgmsgStore(`${team.root}/copy/db/messages.db`, "rowsOnly");
  store.row("x".repeat(2 ** 20 + 1), 1);
  store.row("", 2);
  store.row("undated", 3, { created_at: "now" });
  store.run("UPDATE messages SET body = CAST(x'63616665c3' AS TEXT) WHERE id = ?", [
    store.row("", 4, { created_at: "2026-03-01 10:04:00" }),
  ]);
  team.write(`${team.root}/copy/db/events.jsonl`, "{}\n");
  team.write(`${team.root}/copy/db/teams/new/messages.db`, "");
  const file = team.write(`${team.root}/copy/teams`, "");
  expectError(await team.belay([...command, "../copy"]), 2, `cannot list ${file}`);
  rmSync(file);
  const { skipped } = await run(team, "../copy");
  expect(skipped.map(Object.values).join("\n")).toMatch(
    /jsonl,only.*\n.*"1".*1 MiB\n.*"2".*empty\n.*"3".*time.*\n.*new\/messages.db,it is empty$/,
  );
  expect(await team.scene(["hub", "log"])).toMatchObject([{ body: "cafe\ufffd", at: "2026-03-01T10:04:00.000Z" }]);
});
