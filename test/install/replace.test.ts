import { expect, test } from "bun:test";
import { copyFileSync, mkdirSync, readlinkSync, statSync } from "node:fs";
import { StandIn } from "../support/stand-in.ts";
import { executable, startTeam } from "../support/team.ts";
import { expectSafeReplacement, Installed, installedHook } from "./support.ts";

/** Names an earlier release, to try the upgrade from it. */
const earlier = process.env.BELAY_TEST_EARLIER ?? executable;

test.each([
  'cp "$NEW" "$OLD.new" && mv "$OLD.new" "$OLD"',
  'install "$NEW" "$OLD"',
  // Linux refuses to write into a running executable, and -f then unlinks it.
  '! cp "$NEW" "$OLD" && belay --version && cp -f "$NEW" "$OLD"',
])("nothing is lost when the executable is replaced by: %s", async (script) => {
  await using team = new Installed();
  mkdirSync(`${team.prefix}/bin`);
  copyFileSync(earlier, team.program);
  const { ino } = statSync(team.program);
  await expectSafeReplacement(team, async () => {
    expect(await team.shell(script, { env: { NEW: executable, OLD: team.program } })).toMatchObject({ code: 0 });
  });
  expect(statSync(team.program).ino).not.toBe(ino);
  expect(readlinkSync(`${team.state}/bin/belay`)).toBe(team.program);
});

test("hooks that run a copy keep working once its original has gone, and setup renews it", async () => {
  await using team = await startTeam(["eve"]);
  copyFileSync(earlier, `${team.project}/belay`);
  expect(await team.shell("./belay setup claude --mode turn && rm belay")).toMatchObject({ code: 0 });
  const agent = new StandIn(team, "claude", { env: { BELAY_AS: "eve" } });
  await installedHook(agent, "SessionStart");
  for (const body of ["before setup", "after setup"]) {
    await team.send("ana", "eve", body);
    expect(await installedHook(agent, "UserPromptSubmit")).toEqual([body]);
    await team.ok(["setup", "claude"]);
  }
  expect(statSync(`${team.state}/bin/belay`).size).toBe(statSync(executable).size);
});
