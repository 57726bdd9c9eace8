import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "shlex";
import { StandIn } from "../support/stand-in.ts";
import { repository, Team } from "../support/team.ts";

test("the demonstration recovers from its crash under a coding agent, and leaves nothing behind", async () => {
  await using team = new Team();
  const env = { CLAUDECODE: "1", BELAY_AS: "outer", BELAY_HOME: `${team.home}/state`, TMUX: `${team.root}/none,1,0` };
  const agent = new StandIn(team, "claude", { env });
  const before = readdirSync(team.home);
  const { code, stdout, stderr } = await agent.run(join(["sh", `${repository}/examples/team.sh`]));
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(/builder +working.*builder +dead.* done .*builder.* done .*reviewer.*reviewer +stopped/s);
  expect(readdirSync(team.home)).toEqual(before);
});
