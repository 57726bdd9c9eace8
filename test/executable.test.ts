import { expect, test } from "bun:test";
import { copyFileSync, readdirSync } from "node:fs";
import { expectError } from "./support/expect.ts";
import { denoCommand, executable, repository, startTeam } from "./support/team.ts";

test("the executable runs alone, and ignores the folder's .env and bunfig.toml", async () => {
  await using team = await startTeam();
  copyFileSync(executable, `${team.project}/belay`);
  team.write(".env", `BELAY_AS=planted\nBELAY_HOME=${team.project}/planted\n`);
  team.write("bunfig.toml", 'preload = ["./preload.js"]\n');
  team.write("preload.js", 'require("fs").writeFileSync("preloaded", "")');
  const run = (...args: string[]) => team.spawn([`${team.project}/belay`, ...args], { env: { PATH: "" } }).done;
  expect((await run("send", "ana", "hello", "--as", "ana")).code).toBe(0);
  expect((await run("inbox", "--as", "ana")).stdout).toContain("hello");
  expectError(await run("inbox"), 2, "--as");
  expect(readdirSync(team.project).sort()).toEqual([".env", "belay", "bunfig.toml", "preload.js"]);
});

test("Deno and the executable share one store", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const watcher = team.spawn([...denoCommand, "watch", "--as", "bob", "--json", "--count", "1"]);
  await team.send("ana", "bob", "from Bun");
  expect((await watcher.done).json[0].body).toBe("from Bun");
  await team.spawn([...denoCommand, "send", "ana", "from Deno", "--as", "bob"]).done;
  expect(await team.inbox("ana")).toEqual(["from Deno"]);
});

test("the example runs to its end, and leaves nothing behind", async () => {
  await using team = await startTeam();
  const result = await team.spawn(["sh", `${repository}/examples/mail.sh`], { env: { TMPDIR: team.project } }).done;
  expect(result.code).toBe(0);
  expect(result.stdout).toMatch(/from reviewer.*Yes, merge it/);
  expect(readdirSync(team.project)).toEqual([]);
  expect(team.pids()).toEqual([]);
});
