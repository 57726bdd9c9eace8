import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { expectError } from "../../support/expect.ts";
import { fill } from "../../support/fill.ts";
import { startTeam, type Team } from "../../support/team.ts";
import { numbered } from "../../support/wait.ts";
import { followManual, mailStore, startMcp } from "./support.ts";

const pageBytes = 4096;
const letters = numbered(60).map((number) => number.padEnd(1000, "."));

async function withMail(): Promise<Team> {
  const team = await startTeam(["bob"]);
  await fill(team, "ana", "bob", letters);
  return team;
}

/** Two early pages of messages, which no send has to touch. */
function zeroPages(team: Team): void {
  const db = new Database(mailStore(team));
  const pages = db.query("SELECT pageno FROM dbstat WHERE name = 'messages' AND pagetype = 'leaf' LIMIT 2").values();
  db.close(true);
  const bytes = readFileSync(mailStore(team));
  for (const page of pages.flat().map(Number)) bytes.fill(0, (page - 1) * pageBytes, page * pageBytes);
  writeFileSync(mailStore(team), bytes);
}

const cut = (team: Team, bytes: number) => truncateSync(mailStore(team), statSync(mailStore(team)).size - bytes);
const send = (team: Team) => team.belay(["send", "bob", "x", "--as", "ana"]);

test.each([1, 2048, 3000, pageBytes])("a store that is cut short by %d bytes takes no mail", async (bytes) => {
  await using team = await withMail();
  cut(team, bytes);
  const before = readFileSync(mailStore(team));
  expectError(await send(team), 3, "damaged", "belay hub restore");
  expect(readFileSync(mailStore(team)).equals(before)).toBe(true);
});

test("a process that has the store open refuses it once it is cut short", async () => {
  await using team = await withMail();
  await using ana = await startMcp(team, "ana");
  cut(team, 1);
  expect(await ana.call("send", { to: "bob", body: "x" })).toMatch(/^ERROR .*damaged/);
  expectError(await send(team), 3, "damaged");
});

test.each([["inbox", "--as", "bob"], ["doctor"], ["hub", "backup", "copy.db"]].map((args) => [args.join(" "), args]))(
  "once %s has met zeroed pages, nothing is accepted until the store is sound again [Deno too]",
  async (_, args) => {
    await using team = await withMail();
    const sound = readFileSync(mailStore(team));
    zeroPages(team);
    const found = await team.belay(args as string[]);
    expect(found.stdout + found.stderr).toContain("mail.db is damaged");
    expect(existsSync(`${team.project}/copy.db`)).toBe(false);
    const before = readFileSync(mailStore(team));
    expectError(await send(team), 3, "damaged");
    expect(readFileSync(mailStore(team)).equals(before)).toBe(true);

    writeFileSync(mailStore(team), before);
    expectError(await send(team), 3, "damaged");
    writeFileSync(mailStore(team), sound);
    expect((await send(team)).code).toBe(0);
  },
);

test("the manual's salvage keeps what can be read, while hub mcp runs", async () => {
  await using team = await withMail();
  zeroPages(team);
  await using ana = await startMcp(team, "ana");
  expectError(await team.belay(["inbox", "--as", "bob"]), 3, "damaged");
  expect(await ana.call("send", { to: "bob", body: "refused" })).toMatch(/^ERROR .*damaged/);

  await followManual(team, "Salvage");
  expect(await ana.call("send", { to: "bob", body: "afterwards" })).toStartWith("sent");
  const saved = await team.inbox("bob");
  expect(saved.length).toBeGreaterThan(50);
  expect(saved).toEqual([...letters, "afterwards"].slice(-saved.length));
  expect(await team.json(["hub", "log", "--search", "afterwards"])).toHaveLength(1);
  expect(await team.member("bob")).toMatchObject({ unread: 0 });
});

test("doctor finds a full disk, even while a server keeps the store's files open", async () => {
  await using team = await startTeam();
  const script = `mkdir disk; mount -t tmpfs -o size=4m none disk; export BELAY_HOME=$PWD/disk/state
    belay hub serve --socket "$PWD/hub.sock" >out 2>&1 &
    until [ -s out ]; do sleep 0.05; done
    look() { belay doctor --json | grep -m1 '"check":"store"'; }
    look; cat /dev/zero >disk/filler 2>/dev/null; look; rm disk/filler; look; kill $!`;
  const { json } = await team.spawn(["unshare", "-rm", "bash", "-c", script]).done;
  expect(json).toMatchObject([
    { status: "ok" },
    { status: "fault", detail: expect.stringMatching(/disk .* is full/) },
    { status: "ok" },
  ]);
});
