import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { expectError } from "../support/expect.ts";
import { repository, startTeam, type Team } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";

const storeOf = (team: Team) => `${team.state}/mail/mail.db`;

async function expectRefusedUntouched(team: Team, phrase: string): Promise<void> {
  const before = readFileSync(storeOf(team));
  expectError(await team.belay(["send", "bob", "x", "--as", "ana"]), 3, phrase, "left untouched");
  expectError(await team.belay(["inbox", "--as", "bob"]), 3, phrase);
  expect(readFileSync(storeOf(team)).equals(before)).toBe(true);
}

/** Runs a script that may mount things, in namespaces of its own. */
const mounting = (team: Team, script: string) => team.spawn(["unshare", "-rm", "bash", "-ec", script]).done;

test("the store is WAL, with a format version", async () => {
  await using team = await startTeam(["bob"]);
  using db = new Database(storeOf(team));
  expect(db.query("SELECT * FROM pragma_journal_mode, pragma_user_version").values()).toEqual([["wal", 1]]);
});

test("a newer store is refused, and left untouched", async () => {
  await using team = await startTeam(["bob"]);
  const db = new Database(storeOf(team));
  db.run("PRAGMA user_version = 999");
  db.close();
  await expectRefusedUntouched(team, "newer than this Belay");
});

test.each<[string, (path: string) => void]>([
  ["overwritten", (path) => writeFileSync(path, "not a database\n".repeat(500))],
  ["cut short", (path) => truncateSync(path, 10_000)],
  ["emptied", (path) => truncateSync(path, 0)],
  ["scrambled past its first page", (path) => writeFileSync(path, readFileSync(path).fill(0xa5, 4096))],
])("a store that was %s is refused, and left untouched", async (_, damage) => {
  await using team = await startTeam(["bob"]);
  damage(storeOf(team));
  await expectRefusedUntouched(team, "damaged");
});

test("no link in mail/ is followed", async () => {
  await using team = await startTeam(["bob"]);
  const target = team.write("precious", "untouched");
  const { mtimeMs } = statSync(target);
  for (const bell of ["bell", "bell-1", "bell-states"]) symlinkSync(target, `${team.state}/mail/${bell}`);
  const watcher = team.start(["watch", "--as", "bob"]);
  await waitFor("the watcher", async () => (await team.member("bob")).listening);
  await team.send("ana", "bob", "still arrives");
  await watcher.waitForLines(1);
  watcher.kill();
  await watcher.done;
  for (const file of ["mail.db-wal", "mail.db-shm", "mail.db"]) {
    rmSync(`${team.state}/mail/${file}`, { force: true });
    symlinkSync(target, `${team.state}/mail/${file}`);
    expectError(await team.belay(["send", "bob", "x", "--as", "ana"]), 3, `${file} is a symbolic link`);
    rmSync(`${team.state}/mail/${file}`);
  }
  expect([readFileSync(target, "utf8"), statSync(target).mtimeMs]).toEqual(["untouched", mtimeMs]);
});

test("a read-only state folder is one error that names the host's setting", async () => {
  await using team = await startTeam();
  const expectReadOnly = async (...commands: string[]) => {
    for (const command of commands) {
      const result = await mounting(team, `mount --bind -o ro "$HOME" "$HOME"; belay ${command}`);
      expectError(result, 1, "read-only", "writable_roots", `${team.state}/mail`);
    }
  };
  const commands = ["send bob x --as ana", "inbox --as bob", "watch --as bob"];
  await expectReadOnly("hub join --as bob");
  await team.send("bob", "bob", "kept");
  await expectReadOnly(...commands);
  // While another process has the store open, SQLite can open it for reading.
  team.start(["watch", "--as", "ana"]);
  await waitFor("the watcher", async () => (await team.member("ana"))?.listening);
  await expectReadOnly(...commands);
  expect(await team.inbox("bob")).toEqual(["kept"]);
});

test("a full disk is one clear error, and what was stored survives it", async () => {
  await using team = await startTeam();
  const result = await mounting(
    team,
    `mkdir disk; mount -t tmpfs -o size=1500k none disk; export BELAY_HOME=$PWD/disk/state
     belay send bob before --as bob >/dev/null
     head -c 1000000 /dev/zero >disk/filler
     yes | head -c 900000 | belay send bob --as bob || echo $?
     cat /dev/zero >>disk/filler 2>/dev/null || true
     belay send bob small --as bob || echo $?
     BELAY_HOME=$PWD/disk/new belay hub join --as bob || echo $?
     rm disk/filler; belay inbox --as bob`,
  );
  expect(result.lines).toEqual(["1", "1", "1", expect.stringMatching(/: before$/)]);
  expect(result.stderr.match(/^belay: .*/gm)).toEqual(
    Array(3).fill(expect.stringMatching(/error: the disk .* is full$/)),
  );
});

test("a server frees the name of a watcher that left while the disk was full", async () => {
  await using team = await startTeam();
  const result = await mounting(
    team,
    `mkdir disk; mount -t tmpfs -o size=4m none disk; export BELAY_HOME=$PWD/disk/state
     belay hub join --as bob >/dev/null; token=$(belay hub token bob)
     listening() { for _ in $(seq 300); do belay hub who --json | grep -q "listening.:$1" && return; sleep 0.1; done; false; }
     belay hub serve --socket "$PWD/hub.sock" --as ana >/dev/null 2>&1 &
     BELAY_HOME=$PWD/far BELAY_URL=$PWD/hub.sock BELAY_TOKEN=$token BELAY_RETRY_FOR=1m belay watch --owner none >out 2>&1 &
     listening true
     cat /dev/zero >disk/filler 2>/dev/null || true
     kill $!; wait $! || true
     listening true
     rm disk/filler
     listening false; echo freed`,
  );
  expect(result.lines).toEqual(["freed"]);
});

test("a broken config is exit 2, naming the line or the key", async () => {
  await using team = await startTeam(["bob"]);
  const cases = [
    ['# fine\n[members.ana]\nrooms = ["dev" "infra"]\n', "line 3"],
    ['[members.ana]\nroms = ["dev"]\n', "unknown key members.ana.roms"],
    ['[members.ana]\nrooms = "dev"\n', "members.ana.rooms"],
    ['[members.ana]\nrooms = ["d e v"]\n', "members.ana.rooms.0"],
    ["[hub]\nmax_hops = 0\n", "hub.max_hops"],
    ["[members.ana]\n[members.Ana]\n", "members.ana is set twice"],
  ];
  for (const [toml = "", phrase = ""] of cases) {
    team.configure(toml);
    expectError(await team.belay(["send", "bob", "x", "--as", "ana"]), 2, team.configFile, phrase);
  }
});

test("BELAY_HOME and XDG_STATE_HOME move the state, and an empty one is unset", async () => {
  await using team = await startTeam();
  const places = [
    [{ BELAY_HOME: "my state" }, `${team.project}/my state`],
    [{ BELAY_HOME: "~/here" }, `${team.home}/here`],
    [{ BELAY_HOME: "", XDG_STATE_HOME: `${team.root}/xdg` }, `${team.root}/xdg/belay`],
  ] as const;
  for (const [env, folder] of places) {
    await team.ok(["hub", "join", "--as", "ana"], { env });
    expect(existsSync(`${folder}/mail/mail.db`)).toBe(true);
  }
  expectError(await team.belay(["hub", "who"], { env: { BELAY_HOME: team.write("file", "") } }), 1, "not a folder");
});

test.skipIf(!existsSync("/dev/fuse"))(
  "a shared filesystem is refused, for a new store and for an old one",
  async () => {
    await using team = await startTeam();
    const share = `${team.root}/my share`;
    mkdirSync(share);
    symlinkSync(share, `${team.root}/link`);
    const joinOn = (subtype: string, BELAY_HOME: string) => {
      const mount = ["unshare", "-rm", "perl", `${repository}/test/fixtures/fuse-mount.pl`, subtype, share];
      return team.spawn([...mount, "belay", "hub", "join", "--as", "ana"], { env: { BELAY_HOME } }).done;
    };
    expectError(await joinOn("sshfs", `${share}/new/state`), 3, "shared filesystem (fuse.sshfs)", "local disk");
    expectError(await joinOn("virtiofs", `${team.root}/link/old`), 3, "shared filesystem (fuse.virtiofs)");
    // A local one is let through, and fails only because this mount cannot be written.
    const local = await joinOn("gocryptfs", `${share}/new/state`);
    expect([local.code, local.stderr]).toEqual([1, expect.stringContaining("mkdir")]);
  },
);

test("a store that was restored from a copy is WAL again", async () => {
  await using team = await startTeam(["bob"]);
  await team.send("ana", "bob", "kept");
  const original = new Database(storeOf(team));
  original.run("VACUUM INTO ?", [`${team.root}/copy.db`]);
  original.close();
  renameSync(`${team.root}/copy.db`, storeOf(team));
  expect(await team.inbox("bob")).toEqual(["kept"]);
  using db = new Database(storeOf(team));
  expect(db.query("PRAGMA journal_mode").values()).toEqual([["wal"]]);
});

test("a path in a rollback journal in mail/ is never used", async () => {
  await using team = await startTeam(["bob"]);
  const precious = team.write("precious-mj0123459AB", "untouched");
  const magic = Buffer.from("d9d505f920a163d7", "hex");
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer).swap32();
  const name = Buffer.from(precious);
  const sum = name.reduce((total, byte) => total + byte, 0);
  // Some versions of SQLite delete the "super-journal" that a journal's last record names.
  const header = Buffer.concat([magic, words(0, 0, statSync(storeOf(team)).size / 4096, 512, 4096)], 512);
  writeFileSync(`${storeOf(team)}-journal`, Buffer.concat([header, words(0), name, words(name.length, sum), magic]));
  const result = await team.belay(["inbox", "--as", "bob"]);
  expect(existsSync(precious)).toBe(true);
  expectError(result, 3, "mail.db-journal");
});

test("a watcher whose store is replaced says so, instead of waiting on the old one for ever", async () => {
  await using team = await startTeam(["bob"]);
  const watcher = team.start(["watch", "--as", "bob"]);
  await waitFor("the watcher", async () => (await team.member("bob")).listening);
  renameSync(team.state, `${team.root}/aside`);
  await team.send("bob", "bob", "in the new store");
  expectError(await watcher.done, 1, "deleted or replaced");
  expect(await team.inbox("bob")).toEqual(["in the new store"]);
});

test("a user with no HOME and no account needs only BELAY_HOME, and is told so", async () => {
  await using team = await startTeam();
  const stranger = ["unshare", "--user", "--map-user=54321", ...team.command];
  const run = (args: string[], BELAY_HOME?: string) =>
    team.spawn([...stranger, ...args, "--as", "ana"], { env: { HOME: undefined, BELAY_HOME } }).done;
  expectError(await run(["hub", "join"]), 2, "no home folder", "BELAY_HOME");
  expectError(await run(["watch"]), 2, "no home folder");
  expect((await run(["send", "ana", "hello"], team.state)).code).toBe(0);
  expect((await run(["watch", "--count", "1"], team.state)).stdout).toEndWith(": hello\n");
});
