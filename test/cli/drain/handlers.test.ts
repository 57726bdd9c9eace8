import { expect, test } from "bun:test";
import { Collector } from "../../drain/support/collector.ts";
import { disposed, events, handler, idle, read, recorder, types } from "../../drain/support/handlers.ts";
import { isRunning } from "../../support/running.ts";
import { Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

const wrap = (team: Team, script: string, flags = ["--deadline", "30"], env = {}) =>
  team.belay(["drain", ...flags, "--", "sh", "-c", `e() { belay drain emit "$@"; }; ${script}`], { env });

test("after kill -9 the handlers get session.idle and then the disposal, as JSON", async () => {
  await using team = new Team();
  team.configure(handler("slow", [idle], "sleep 0.2; cat >> ~/events; echo noise") + recorder([disposed]));
  const run = await wrap(team, "echo $$; kill -9 $$");
  expect(run).toMatchObject({ code: 137, stderr: "noise\n" });
  const end = { exitCode: 137, signal: "SIGKILL", error: "SIGKILL", pid: Number(run.stdout), cwd: team.project };
  expect(events(team)).toMatchObject([idle, disposed].map((type) => ({ type, session: null, ...end })));
});

test.each([
  ["an open turn", "e turn.started", [idle, disposed]],
  ["a turn that ended", `e turn.started; e ${idle}`, [idle, disposed]],
  ["end events fired twice", `e turn.started; e ${idle}; e ${idle}; e ${disposed}; e ${disposed}`, [idle, disposed]],
  ["only a disposal", `e turn.started; e ${disposed}`, [idle, disposed]],
  ["a disposal and no turn", `e ${disposed}`, [idle, disposed]],
  ["two turns", `e turn.started; e ${idle}; e turn.started`, [idle, idle, disposed]],
  ["two sessions", "e turn.started --session a; e turn.started --session b", [idle, idle, disposed]],
  ["a turn after a disposal", `e ${disposed}; e turn.started`, [idle, disposed, idle, disposed]],
])("with %s, each end is handled once", async (_, script, wanted) => {
  await using team = new Team();
  team.configure(recorder());
  expect((await wrap(team, script)).code).toBe(0);
  expect(types(team)).toEqual(wanted);
});

test("a handler that never returns is named and ended with its children, and the others run", async () => {
  await using team = new Team();
  const hang = "trap '' TERM; sleep 600 & a=$!; setsid sleep 600 & echo $$ $a $! > ~/pids; wait";
  team.configure(handler("hung", [idle], hang) + recorder());
  const run = await wrap(team, "exit 5", ["--deadline", "4s"]);
  expect(run).toMatchObject({ code: 5, stderr: 'belay: warning: handler "hung" timed out on session.idle\n' });
  expect(types(team)).toEqual([idle, disposed]);
  const pids = read(team, "pids").split(" ").map(Number);
  expect(pids).toHaveLength(3);
  await waitFor("the handler's children to end", () => !pids.some(isRunning));
});

test("handlers that fail, are missing or pass their own timeout are named, and change no exit code", async () => {
  await using team = new Team();
  const missing = `[[drain.handlers]]\nname = "missing"\non = "${idle}"\nrun = ["no-such-program"]\n`;
  const slow = handler("slow", [idle], "sleep 600", 'timeout = "100ms"');
  const daemon = handler("daemon", [idle], "sleep 600 &");
  team.configure(handler("bad", [disposed], "exit 9") + missing + slow + daemon + recorder());
  const { code, stderr } = await wrap(team, "true", ["--deadline", "10m"]);
  expect(code).toBe(0);
  expect(stderr.trim().split("\n").sort()).toEqual([
    `belay: warning: handler "bad" failed on ${disposed}: it exited with 9`,
    `belay: warning: handler "missing" failed on ${idle}: cannot run "no-such-program" (ENOENT)`,
    `belay: warning: handler "slow" failed on ${idle}: it timed out after 100 ms`,
  ]);
  expect(types(team)).toEqual([idle, disposed]);
});

test("emit waits for the handlers of an end event, and its exit code tells how they did", async () => {
  await using team = new Team();
  team.configure(
    handler("slow", [idle], "sleep 0.2; echo done > ~/mark; exit 1") + handler("hung", [disposed], "sleep 600"),
  );
  const script = `belay drain emit ${idle}; echo $? $(cat ~/mark); belay drain emit ${disposed} --deadline 0.2; echo $?`;
  expect((await team.shell(script)).stdout).toBe("1 done\n4\n");
});

test("under nohup, a hangup does not cut a handler short", async () => {
  await using team = new Team();
  team.configure(handler("hangup", [idle], "kill -HUP $PPID; sleep 0.3; cat >> ~/events"));
  expect(await team.shell(`nohup belay drain emit ${idle} --deadline 30`)).toMatchObject({ code: 0, stderr: "" });
  expect(types(team)).toEqual([idle]);
});

test("any other event is not waited for, and its failure is told later", async () => {
  await using team = new Team();
  const script = "cat >> ~/events; until [ -e ~/go ]; do sleep 0.05; done; echo disk full >&2; exit 1";
  team.configure(handler("late", ["tests.passed"], script));
  const said = 'handler "late" failed on tests.passed: it exited with 1, saying "disk full"';

  await team.ok(["drain", "emit", "Tests.Passed", "--deadline", "10m"]);
  await waitFor("the handler", () => types(team).length === 1);
  team.write(`${team.home}/go`, "");
  await waitFor("the background delivery to end", () => team.pids().length === 0);
  expect((await team.ok(["drain"])).stderr).toContain(said);
  expect((await team.ok(["drain"])).stderr).toBe("");

  const { stderr } = await wrap(team, "rm ~/go; e tests.passed; touch ~/go; echo last >&2");
  expect(stderr).toBe(`last\nbelay: warning: ${said}\n`);
});

test("a broken config stops the wrapper before the command starts", async () => {
  await using team = new Team();
  const configs = {
    "unknown key drain.handlers.0.rn": '[[drain.handlers]]\nname = "a"\non = ["x"]\nrn = ["true"]',
    "a program and its arguments": '[[drain.handlers]]\nname = "a"\non = ["x"]\nrun = "make upload"',
    "two pairs of brackets": '[drain.handlers]\nname = "a"',
    "at least one event": '[[drain.handlers]]\nname = "a"\non = []\nrun = ["true"]',
    'did you mean "session.idle"': '[[drain.handlers]]\nname = "a"\non = ["session.idel"]\nrun = ["true"]',
    "unknown key drian": '[[drian.handlers]]\nname = "a"',
    "line 1": "[[drain.handlers]\n",
  };
  for (const [problem, config] of Object.entries(configs)) {
    team.configure(config);
    expect(await wrap(team, "echo ran")).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining(problem),
    });
  }
});

test("an event outlives a broken config, and its span is not held back", async () => {
  await using team = new Team();
  using collector = new Collector();
  const env = collector.env;
  await team.ok(["drain", "emit", "turn.started"], { env });
  team.configure("[[drain.handlers]\n");
  expect((await team.belay(["drain", "emit", idle], { env })).code).toBe(2);
  expect(collector.turns).toHaveLength(1);
  team.configure(
    `\ufeff# mended\r\n${recorder().replace("drain.handlers", "Drain.Handlers").replaceAll("\n", "\r\n")}`,
  );
  await team.ok(["drain"], { env });
  expect(types(team)).toEqual([idle]);
});

test("with no usable state folder, the command exports directly and the handlers still run", async () => {
  await using team = new Team();
  using collector = new Collector();
  team.configure(recorder());
  const env = { ...collector.env, BELAY_HOME: `${team.write("file", "")}/state` };
  const run = await wrap(team, "echo $OTEL_EXPORTER_OTLP_ENDPOINT; exit 3", undefined, env);
  expect(run).toMatchObject({ code: 3, stdout: `${collector.url}\n`, stderr: expect.stringContaining("BELAY_HOME") });
  expect(types(team)).toEqual([idle, disposed]);
});
