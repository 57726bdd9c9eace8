/** The supervisor takes over from the release's watchdogs, which cannot open a migrated store. */
import { expect, test } from "bun:test";
import { FakeAgent, screen } from "../support/panes.ts";
import { waitFor } from "../support/wait.ts";
import { type ReleaseTeam, startWith } from "./team.ts";

const announcements = (agent: FakeAgent) => agent.keys.match(/belay inbox/g)?.length ?? 0;

/** Waits for checks that nobody has asked for by hand. */
async function checksPass(team: ReleaseTeam, count = 2): Promise<void> {
  const checks = async () => (await Bun.file(`${team.state}/pane.log`).text()).match(/ checked /g)?.length ?? 0;
  const before = await checks();
  await waitFor("more checks", async () => (await checks()) >= before + count);
}

/** The agent "ana" from the release's `pane start`, with the watchdog that this leaves in the background. */
async function startAgent(team: ReleaseTeam): Promise<FakeAgent> {
  team.env.PANE_CHECK_INTERVAL = "300ms";
  team.install("claude");
  const agent = new FakeAgent(team, "ana", screen("claude-idle"));
  const start = ["pane", "start", "ana", "--host", "claude"];
  [{ pane: agent.pane }] = await team.installed.json(start, { env: { STAND_IN: "ana" } });
  const conversation = crypto.randomUUID();
  for (const event of ["SessionStart", "UserPromptSubmit", "Stop"]) await agent.hook(event, conversation);
  expect(team.pids("--daemon")).toHaveLength(1);
  return agent;
}

const takenOver = (team: ReleaseTeam) =>
  waitFor("the supervisor alone", () => team.pids("--daemon").length === 0 && team.pids("supervise").length === 1);

test("mail that the watchdog announced is not announced again, and later mail and a crash are met once", async () => {
  await using team = await startWith("released");
  const { installed } = team;
  const agent = await startAgent(team);
  await installed.send("pat", "ana", "before");
  await waitFor("the watchdog's line", () => announcements(agent));

  await team.upgrade();
  await takenOver(team);
  await checksPass(team);
  expect([announcements(agent), await installed.inbox("ana")]).toEqual([1, ["before"]]);

  await installed.send("pat", "ana", "after");
  await waitFor("the supervisor's line", () => announcements(agent) > 1);
  await checksPass(team);
  expect([announcements(agent), await installed.inbox("ana")]).toEqual([2, ["after"]]);

  await agent.kill();
  await waitFor("the restart", () => agent.starts.length > 1);
  await checksPass(team);
  expect(agent.starts).toMatchObject([{}, { name: "ana", args: expect.arrayContaining(["--resume"]) }]);

  await installed.json(["setup", "--remove"]);
  await waitFor("the supervisor to end", () => team.pids("supervise").length === 0);
});

test("a restart that the watchdog has begun when the upgrade comes is made once", async () => {
  await using team = await startWith("released");
  const [held, free] = [`${team.root}/held`, `${team.root}/free`];
  team.wrapTmux(`if [[ -e ${team.root}/hold && " $* " = *" respawn-pane "* ]]; then
    touch ${held}; until [ -e ${free} ]; do sleep 0.05; done; fi; exec $tmux "$@"`);
  const agent = await startAgent(team);
  team.write(`${team.root}/hold`, "");
  await agent.kill();
  await waitFor("the restart to begin", () => Bun.file(held).exists());

  await team.upgrade();
  team.write(free, "");
  await takenOver(team);
  await waitFor("the restart", () => agent.starts.length > 1);
  await checksPass(team, 3);
  expect(agent.starts).toMatchObject([{}, { name: "ana", args: expect.arrayContaining(["--resume"]) }]);
});

test("each live watchdog's sessions stay watched and no others, also where no project is set up", async () => {
  await using team = await startWith("released");
  team.env.PANE_CHECK_INTERVAL = "300ms";
  team.configure('[[pane.agents]]\nprogram = "aider"\n');
  const agents: FakeAgent[] = [];
  const daemons = [];
  for (const session of ["one", "two", "abandoned"]) {
    const agent = await team.agent("aider", "> ", { session });
    await team.tmux("set-option", "-p", "-t", agent.pane, "remain-on-exit", "on");
    agents.push(agent);
    daemons.push(await team.installed.up(["pane", "--daemon", "--session", session]));
  }
  daemons[2]?.kill("SIGKILL");

  await team.upgrade();
  await takenOver(team);
  for (const agent of agents) await agent.kill();
  await waitFor("the restarts", () => agents.filter(({ starts }) => starts.length > 1).length >= 2);
  await checksPass(team);
  expect(agents.map(({ starts }) => starts.length)).toEqual([2, 2, 1]);
});
