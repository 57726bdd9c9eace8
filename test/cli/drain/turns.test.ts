import { expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { Collector } from "../../drain/support/collector.ts";
import { disposed, events, handler, idle, read, recorder, types } from "../../drain/support/handlers.ts";
import { StandIn, setUp } from "../../support/stand-in.ts";
import { Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

const traceId = "0123456789abcdef0123456789abcdef";
const parentSpanId = "fedcba9876543210";
const open = "belay drain emit turn.started";
const wrap = (team: Team, script: string, env: Record<string, string>) =>
  team.belay(["drain", "--deadline", "30", "--", "sh", "-c", script], { env });

test.each(["http/json", "http/protobuf"])("a turn's span follows the conventions, in %s", async (protocol) => {
  await using team = new Team();
  using collector = new Collector();
  team.configure(handler("trace", [idle], "echo $TRACEPARENT > ~/parent"));
  const before = Date.now();
  await wrap(
    team,
    `env -i HOME=$HOME PATH=$PATH DENO_DIR=$DENO_DIR BELAY_DRAIN=$BELAY_DRAIN ${open} --session s1; exit 3 # my prompt`,
    {
      ...collector.env,
      OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
      OTEL_SERVICE_NAME: "agents",
      OTEL_RESOURCE_ATTRIBUTES: "service.name=loses,team=a%20b",
      TRACEPARENT: `00-${traceId}-${parentSpanId}-01`,
      TRACESTATE: "vendor=1",
    },
  );
  expect(collector.requests[0]?.headers["content-type"]).toContain(protocol.slice("http/".length));
  const [turn] = collector.spans;
  expect(collector.spans).toMatchObject([
    { name: "turn", kind: 1, traceId, parentSpanId, traceState: "vendor=1", status: { code: 2 } },
  ]);
  expect(turn.resource).toEqual({ "service.name": "agents", team: "a b" });
  expect(turn.attributes).toEqual({
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.conversation.id": "s1",
    "session.id": "s1",
    "process.exit.code": 3,
    "error.type": "3",
    "belay.turn.ended_by": "exit",
  });
  const times = [before, turn.startTimeUnixNano / 1e6 + 0.5, turn.endTimeUnixNano / 1e6 + 0.5, Date.now() + 1];
  expect(times.toSorted((a, b) => a - b)).toEqual(times);
  expect(collector.requests[0]?.body.includes("my prompt")).toBe(false);
  expect(read(team, "parent")).toBe(`00-${traceId}-${turn.spanId}-01\n`);
});

test("a turn is sent when it ends, and says what ended it", async () => {
  await using team = new Team();
  using collector = new Collector();
  const script = `${open}; belay drain emit ${idle}; read go; ${open}; ${open}; belay drain emit ${idle} --failed; ${open}`;
  const run = team.start(["drain", "--", "sh", "-c", script], { env: collector.env, input: null });
  await collector.waitForTurns(1);
  run.child.stdin?.end("\n");
  await run.done;
  expect(collector.turns.map(({ attributes, status }) => [attributes["belay.turn.ended_by"], status.code])).toEqual([
    ["idle", 0],
    ["next_turn", 0],
    ["idle", 2],
    ["exit", 0],
  ]);
});

test("a malformed TRACEPARENT starts a new trace, and an unsampled one or a disabled SDK gives no span", async () => {
  await using team = new Team();
  using collector = new Collector();
  const silent = [{ TRACEPARENT: `00-${traceId}-${parentSpanId}-00` }, { OTEL_SDK_DISABLED: "TRUE" }];
  const malformed = ["junk", `00-${"0".repeat(32)}-${parentSpanId}-01`, `00-${traceId}-${parentSpanId}-01-more`];
  for (const env of [...silent, ...malformed.map((TRACEPARENT) => ({ TRACEPARENT }))]) {
    await wrap(team, open, { ...collector.env, ...env } as Record<string, string>);
  }
  expect(collector.turns.map((turn) => turn.parentSpanId)).toEqual([undefined, undefined, undefined]);
  expect(new Set(collector.turns.map((turn) => turn.traceId)).size).toBe(3);
});

test("outside a wrapper, a script's turn ends from a subshell or a passing shell too", async () => {
  await using team = new Team();
  using collector = new Collector();
  const end = `belay drain emit ${idle}`;
  await team.shell(`${open}; (${end}; true); sh -c '${open}'; sh -c '${end}'; true`, { env: collector.env });
  expect(collector.turns).toMatchObject([{ status: { code: 0 } }, { status: { code: 0 } }]);
  expect(await team.json(["drain"], { env: collector.env })).toMatchObject([{ ended: 0, sent: 0 }]);
});

test("a script's turn outlives a launcher, and is ended by a last command that replaces the shell", async () => {
  await using team = new Team();
  using collector = new Collector();
  const env = collector.env;
  team.configure(recorder());
  await team.shell(`timeout 60 ${open}; belay drain; exec belay drain emit ${idle}`, { env });
  await team.shell(`${open}; belay drain emit ${idle}; exec belay drain emit ${disposed}`, { env });
  expect(await team.json(["drain"], { env })).toMatchObject([{ ended: 0 }]);
  expect(collector.turns).toMatchObject([{ status: { code: 0 } }, { status: { code: 0 } }]);
  expect(types(team)).toEqual([idle, idle, disposed]);
});

test.each([["drain"], ["drain -- true"], ["reap"], ["pane"]])(
  "the turn of an agent that died is ended by the next belay %s, and a live one's is not",
  async (command) => {
    await using team = new Team();
    using collector = new Collector();
    const env = collector.env;
    team.configure(handler("where", [idle, disposed], "cat >> ~/events; pwd > ~/folder"));
    const cwd = `${team.project}/work`;
    mkdirSync(cwd);
    const [dead, live] = ["dead", "live"].map((name) =>
      team.spawn(["sh", "-c", `${open} --session ${name}; echo ready; read never`], { env, cwd, input: null }),
    );
    await Promise.all([dead?.waitForLines(1), live?.waitForLines(1)]);
    dead?.kill("SIGKILL");
    await dead?.done;
    for (const _ of [1, 2]) await team.belay(command.split(" "), { env });
    expect(collector.turns).toMatchObject([
      { status: { code: 2 }, attributes: { "session.id": "dead", "error.type": "agent_died" } },
    ]);
    expect(events(team).filter(({ session }) => session)).toMatchObject([
      { type: idle, session: "dead", pid: dead?.pid, cwd },
      { type: disposed, session: "dead" },
    ]);
    if (!command.includes("--")) expect(read(team, "folder")).toBe(`${cwd}\n`);
  },
);

test("when the wrapper is killed too, the next drain ends its run", async () => {
  await using team = new Team();
  using collector = new Collector();
  team.configure(recorder());
  const run = team.start(["drain", "--", "sh", "-c", `${open}; echo ready; sleep 600`], { env: collector.env });
  await run.waitForLines(1);
  process.kill(-run.pid, "SIGKILL");
  await run.done;
  const drains = await Promise.all(
    [1, 2, 3].map(() => team.json(["drain", "--deadline", "30"], { env: collector.env })),
  );
  expect(
    drains
      .flat()
      .map(({ ended }) => ended)
      .sort(),
  ).toEqual([0, 0, 1]);
  expect(collector.turns).toMatchObject([{ status: { code: 2 } }]);
  expect(types(team)).toEqual([idle, disposed]);
});

test("a host's hooks fire the events, and wait for no collector", async () => {
  await using team = new Team();
  using collector = new Collector();
  await team.shell("git init -q");
  setUp(team, ["gemini"]);
  const release = Promise.withResolvers<undefined>();
  collector.answer = () => release.promise;
  team.configure(recorder());
  const hook = (event: string) =>
    `echo '{"session_id":"s1","cwd":"${team.project}","prompt":"my secret"}' | belay hook gemini ${event} >/dev/null`;
  const calls = ["SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd", "SessionEnd"].map(hook);
  const gemini = team.write(`${team.bin}/gemini`, `#!/bin/sh\n${calls.join("\n")}\n`, 0o755);
  expect((await team.spawn([gemini], { env: collector.env }).done).code).toBe(0);
  expect(collector.taken).toEqual([]);
  release.resolve(undefined);
  await waitFor("the background deliveries to end", () => team.pids().length === 0);
  await team.ok(["drain"], { env: collector.env });
  expect(collector.turns[0].attributes).toMatchObject({ "gen_ai.agent.name": "gemini", "session.id": "s1" });
  expect(types(team)).toEqual([idle, disposed]);
  expect(read(team, "events") + collector.requests.map(({ body }) => body)).not.toContain("secret");

  await team.ok(["drain", "--deadline", "30", "--", gemini], { env: collector.env });
  expect(types(team)).toEqual([idle, disposed, idle, disposed]);
});

test("a turn that Hermes reports as failed ends in an error", async () => {
  await using team = new Team();
  using collector = new Collector();
  setUp(team, ["hermes"]);
  const hermes = new StandIn(team, "hermes", { env: collector.env });
  await hermes.prompt();
  await hermes.fire("stop", { failed: true });
  expect((await collector.waitForTurns(1))[0].attributes).toMatchObject({ "error.type": "turn_failed" });
});

test("emit refuses a bad event or owner", async () => {
  await using team = new Team();
  for (const args of [[], ["two words"], ["session_idle"], [idle, "--owner", "2147483646"]]) {
    expect((await team.belay(["drain", "emit", ...args])).code).toBe(2);
  }
});

test("a command that outlives its wrapper keeps its turn, and can still end it", async () => {
  await using team = new Team();
  using collector = new Collector();
  team.configure(recorder());
  const script = `${open}; echo ready; until [ -e go ]; do sleep 0.05; done; belay drain emit ${idle}`;
  const run = team.start(["drain", "--", "sh", "-c", script], { env: collector.env });
  await run.waitForLines(1);
  run.kill("SIGKILL");
  expect(await team.json(["drain"], { env: collector.env })).toMatchObject([{ ended: 0 }]);
  team.write("go", "");
  await waitFor("the command to end", () => team.pids().length === 0);
  await team.ok(["drain"], { env: collector.env });
  expect(collector.turns).toMatchObject([{ status: { code: 0 } }]);
  expect(types(team)).toEqual([idle, disposed]);
});
