import { afterEach, beforeEach, expect, test } from "bun:test";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { exitsMax, useRecords } from "../../src/reap/records.ts";
import { exitFilesMax, writeExitFile } from "../../src/watch/binding/exit-files.ts";
import { logExit, recentExits } from "../../src/watch/binding/exits.ts";
import { Team } from "../support/team.ts";

const outer = process.env.BELAY_HOME;
const note = {
  at: "2026-01-01T00:00:00.000Z",
  name: "bob",
  host: null,
  instance: null,
  project: null,
  cause: "signal",
};
let team: Team;

beforeEach(() => {
  team = new Team();
  process.env.BELAY_HOME = team.state;
  mkdirSync(`${team.state}/mail`, { recursive: true });
});

afterEach(async () => {
  if (outer === undefined) delete process.env.BELAY_HOME;
  else process.env.BELAY_HOME = outer;
  await team[Symbol.asyncDispose]();
});

test("the log keeps the newest exits, and every watcher that still runs", async () => {
  await useRecords((records) =>
    records.atomically(() => {
      records.open({ name: "running" });
      for (let index = 0; index < exitsMax + 5; index++) {
        records.end(records.open({ name: `w${index}` }), { cause: "count", reason: "done" });
      }
    }),
  );
  await logExit({ name: "last" }, { cause: "failed", reason: "x".repeat(100_000) });
  const names = await useRecords((records) => records.all().map(({ name }) => name));
  expect([names.length, names[0], names[1]]).toEqual([exitsMax + 1, "running", "w6"]);
  expect(await recentExits(1)).toMatchObject([{ name: "last", reason: "x".repeat(1000), sandboxed: false }]);
});

test("notes from sandboxes are bounded too", () => {
  for (let index = 0; index < exitFilesMax + 5; index++) writeExitFile({ ...note, reason: String(index) });
  expect(readdirSync(`${team.state}/mail`)).toHaveLength(exitFilesMax);
});

test("a note that is a link, a pipe, a folder, huge or malformed is skipped, and the rest are only text", async () => {
  const path = (digit: number) => `${team.state}/mail/exit-176722560000${digit}-00000000.json`;
  symlinkSync(team.write("elsewhere.json", JSON.stringify({ ...note, reason: "linked" })), path(0));
  await team.spawn(["mkfifo", path(1)]).done;
  mkdirSync(path(2));
  team.write(path(3), JSON.stringify({ ...note, reason: "x".repeat(100_000) }));
  team.write(path(4), "{");
  team.write(path(5), JSON.stringify({ ...note, reason: 5 }));
  team.write(path(6), JSON.stringify({ ...note, reason: "\x1b[2J\nfine" }));
  expect(await recentExits()).toEqual([{ ...note, reason: "\\u001b[2J\\nfine", sandboxed: true }]);
});
