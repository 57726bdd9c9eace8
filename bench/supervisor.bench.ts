/** How soon Belay knows, and what the supervisor costs at rest, with default settings. Each time is the slowest of its runs. */
import { FakeAgent, PaneTeam, screen } from "../test/support/panes.ts";
import { published, supervisorOf } from "../test/support/sessions.ts";
import { StandIn, setUp } from "../test/support/stand-in.ts";
import { atRest, type Benchmark, type Figure, headline } from "./support.ts";

const samples = 6;
/** Their samples are mostly waiting, so several teams share them. */
const supervisedTeams = 3;
const restingAgents = 20;

async function until(what: string, holds: () => unknown): Promise<void> {
  for (const deadline = performance.now() + 30_000; !holds(); await Bun.sleep(10)) {
    if (performance.now() > deadline) throw new Error(`gave up waiting for ${what}`);
  }
}

class Stopwatch {
  readonly #figures = new Map<string, Figure>();

  /** Starts at a random point of the supervisor's round. */
  async time(name: string, atMost: number, cause: () => unknown, effect: () => unknown): Promise<void> {
    await Bun.sleep(200 + Math.random() * 1000);
    if (effect()) throw new Error(`${name}: it had happened already`);
    const start = performance.now();
    await cause();
    await until(name, effect);
    const value = Math.max((performance.now() - start) / 1000, this.#figures.get(name)?.value ?? 0);
    this.#figures.set(name, headline({ name, value, unit: "s", atMost }));
  }

  get figures(): Figure[] {
    return [...this.#figures.values()];
  }
}

async function withoutTmux(watch: Stopwatch): Promise<void> {
  await using team = new PaneTeam();
  setUp(team, ["claude"]);
  for (let index = 0; index < samples; index++) {
    const name = `agent-${index}`;
    const agent = await new StandIn(team, "claude", { env: { BELAY_AS: name } }).warm();
    const is = (state: string) => () => published(team, name) === state;
    const status = JSON.stringify({ sessionId: agent.id, status: "busy" });
    const statusFile = `${team.home}/.claude/sessions/${agent.process.pid}.json`;
    await agent.prompt();
    const asking = () => agent.fire("asking", { tool_name: "Bash", tool_input: { command: "make" } });
    await watch.time("An approval is known, from its hook", 1, asking, is("waiting"));
    await watch.time("An approval's end, from the status file", 1, () => team.write(statusFile, status), is("working"));
    const failing = () => agent.hook("StopFailure", { error: "authentication_failed" });
    await watch.time("A failed turn, from its hook", 1, failing, is("failed"));
    await agent.warm();
    await watch.time("A death, with no tmux and no watcher", 2, () => agent.kill(), is("dead"));
  }
}

async function start(team: PaneTeam, name: string, host: string): Promise<FakeAgent> {
  team.install(host);
  // The stand-in shows that it has read a key by moving its cursor, which so needs room.
  const agent = new FakeAgent(team, name, `${screen(`${host}-idle`).trimEnd()}\x1b[1G`);
  const [{ pane }] = await team.json(["pane", "start", name, "--host", host], { env: { STAND_IN: name } });
  agent.pane = pane;
  const input = JSON.stringify({ session_id: crypto.randomUUID(), cwd: team.project });
  await agent.run(`echo '${input}' | belay hook ${host} SessionStart > /dev/null`);
  return agent;
}

async function supervised(watch: Stopwatch): Promise<void> {
  await using team = new PaneTeam();
  team.env.PANE_CHECK_INTERVAL = "";
  for (let index = 0; index < samples / supervisedTeams; index++) {
    const name = `agent-${index}`;
    const agent = await start(team, name, "gemini");
    const is = (state: string) => () => published(team, name) === state;
    await watch.time(
      "Mail for an idle Gemini, to the typed line",
      2,
      () => team.send("ana", name, "hello"),
      () => agent.keys.includes("\n"),
    );
    await team.inbox(name);
    await agent.run(`echo '{"session_id": "${crypto.randomUUID()}"}' | belay hook gemini BeforeAgent > /dev/null`);
    for (const [shown, state] of [
      ["permission", "waiting"],
      ["working-1", "working"],
      ["ratelimit", "limited"],
      ["working-1", "working"],
      ["unauthorized", "failed"],
    ] as const) {
      await watch.time("A change of state, from a screen", 5, () => agent.show(screen(`gemini-${shown}`)), is(state));
    }
    await agent.show(screen("gemini-idle"));
    await watch.time(
      "A supervised agent's death, to its new start",
      2,
      () => agent.kill(),
      () => agent.starts.length > 1,
    );
  }
}

/** Half of them can be woken only by keys, so the supervisor listens for their mail. */
async function resting(): Promise<Figure[]> {
  await using team = new PaneTeam();
  team.env.PANE_CHECK_INTERVAL = "";
  for (let index = 0; index < restingAgents; index++) {
    if (index % 2) await start(team, `agent-${index}`, "gemini");
    else {
      setUp(team, ["claude"]);
      await new StandIn(team, "claude", { env: { BELAY_AS: `agent-${index}` } }).warm();
    }
  }
  const idle = (await team.json(["status"])).filter(({ state }) => state === "idle");
  if (idle.length !== restingAgents) throw new Error(`only ${idle.length} agents are idle`);
  return await atRest(`The supervisor of ${restingAgents} idle agents`, await supervisorOf(team), {
    percent: 0.2,
    megabytes: 45,
  });
}

export default (async function* () {
  const watch = new Stopwatch();
  await Promise.all([withoutTmux(watch), ...Array.from({ length: supervisedTeams }, () => supervised(watch))]);
  yield* watch.figures;
  yield* await resting();
} satisfies Benchmark);
