import { expect, test } from "bun:test";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { watchdogLines } from "../../../src/pane/lines.ts";
import { FakeAgent, PaneTeam, screen } from "../../support/panes.ts";
import { setUp } from "../../support/stand-in.ts";

const conversation = "11111111-2222-4333-8444-555555555555";
const resumed = ["--resume", conversation, "--", watchdogLines.restarted];

/** Installs Claude as a wrapper, in front of a program that has another name and is no shell by its own. */
function installWrapped(team: PaneTeam, folder: string): string {
  rmSync(`${team.bin}/claude`, { force: true });
  team.install("claude");
  const script = readFileSync(`${team.bin}/claude`, "utf8").replace("/bin/bash", `${team.root}/${folder}/loader`);
  const program = team.write(`${team.root}/${folder}/engine`, script, 0o755);
  symlinkSync("/bin/bash", `${team.root}/${folder}/loader`);
  team.write(`${team.bin}/claude`, `#!/bin/bash\nexec ${program} "$@"\n`, 0o755);
  return program;
}

async function start(team: PaneTeam, ...words: string[]) {
  const agent = new FakeAgent(team, "ana", screen("claude-idle"));
  const env = { STAND_IN: "ana", PANE_CHECK_INTERVAL: "1h" };
  const [started] = await team.json(["pane", "start", "ana", "--host", "claude", ...words], { env });
  // Had it not been recognised, its screen would not have been read.
  expect(started).toMatchObject({ status: "IDLE" });
  return Object.assign(agent, { pane: started.pane });
}

test("a wrapper that becomes a program of another name starts at once, even under destroy-unattached, and is resumed", async () => {
  await using team = new PaneTeam();
  team.write(`${team.home}/.tmux.conf`, "set -g destroy-unattached on\nset -g exit-unattached on\n");
  installWrapped(team, "v1");
  const agent = await start(team);
  expect(await team.result(agent)).toMatchObject({ status: "IDLE", name: "ana", host: "claude" });
  await agent.hook("SessionStart", conversation);
  await team.ok(["pane", "restart", "ana"]);
  expect(agent.starts[1]).toMatchObject({ name: "ana", args: resumed });
});

test("started by hand, it is known by its hooks, and comes back after an upgrade has moved its program", async () => {
  await using team = new PaneTeam();
  setUp(team, ["claude"]);
  installWrapped(team, "v1");
  const agent = await team.agent("claude", screen("claude-idle"), { name: "ana", args: ["--verbose"] });
  expect(await team.result(agent)).toMatchObject({ reason: "not an agent" });
  await agent.hook("SessionStart", conversation);
  expect(await team.result(agent)).toMatchObject({ status: "IDLE", name: "ana", host: "claude" });
  rmSync(`${team.root}/v1/engine`);
  installWrapped(team, "v2");
  await team.crash(agent);
  expect(await team.result(agent)).toMatchObject({ action: "restarted" });
  expect(agent.starts[1]).toMatchObject({ name: "ana", secret: "it's $here", args: ["--verbose", ...resumed] });
  expect(readFileSync(`/proc/${agent.pid}/cmdline`, "utf8")).toContain("/v2/engine");
});

test("under a wrapper that stays and adds a flag, it is resumed by a host that only the new PATH has", async () => {
  await using team = new PaneTeam();
  const program = installWrapped(team, "v1");
  const wrapper = `#!/bin/bash\n${program} --verbose "$@"\nexit\n`;
  team.write(`${team.bin}/claude`, wrapper, 0o755);
  const agent = await start(team);
  await agent.hook("SessionStart", conversation);
  rmSync(`${team.bin}/claude`);
  team.write(`${team.root}/new/claude`, wrapper, 0o755);
  await team.ok(["pane", "restart", "ana"], { env: { PATH: `${team.root}/new:${team.env.PATH}` } });
  expect(agent.starts[1]?.args).toEqual(["--verbose", ...resumed]);
});
