/** Deadlines, with a reader or a writer that has stopped. A command that waited for it would never end. */
import { expect, test } from "bun:test";
import { handler, idle, read } from "../../drain/support/handlers.ts";
import { expectError } from "../../support/expect.ts";
import { isRunning } from "../../support/running.ts";
import { bodies, StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam, Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

/** Makes descriptor 9 a pipe that is full, and that nobody reads. */
const fullPipe = "mkfifo ~/full$$; exec 9<>~/full$$; dd if=/dev/zero of=$HOME/full$$ oflag=nonblock 2>/dev/null;";

const stalled = (team: Team, args: string) => team.spawn(["bash", "-c", `${fullPipe} exec belay ${args}`]);

const noisy = handler("noisy", [idle], "head -c 1000000 /dev/zero; echo > ~/printed; exec sleep 600");

test.each([
  ["drain --deadline 1s -- sh -c 'exit 7'", 7],
  [`drain emit ${idle} --json --deadline 1s`, 4],
])("%s keeps its deadline with a noisy handler and no reader", async (args, code) => {
  await using team = new Team();
  team.configure(noisy);
  expect((await stalled(team, `${args} >&9 2>&9`).done).code).toBe(code);
});

test("a drain keeps its deadline on a terminal that nobody reads", async () => {
  await using team = new Team();
  team.configure(noisy);
  // `script` stops reading the terminal once its own output is full.
  team.spawn(
    ["bash", "-c", `${fullPipe} script -qc 'belay drain --deadline 1s -- true; echo $? > ~/code' /dev/null >&9`],
    {
      input: null,
    },
  );
  expect(await waitFor("the drain to end", () => read(team, "code"))).toBe("0\n");
});

test("an unread stderr does not hold up a handler, and TERM ends the wait for it [Deno too]", async () => {
  await using team = new Team();
  team.configure(noisy);
  const emit = stalled(team, `drain emit ${idle} --deadline 10m 2>&9`);
  await waitFor("the handler to print it all", () => read(team, "printed"));
  emit.kill();
  expect((await emit.done).code).toBe(4);
});

test("a late reader gets all that a handler printed, and is told what did not fit", async () => {
  await using team = new Team();
  const late = "belay drain --deadline 10m -- true 2>&1 | { until [ -e ~/printed ]; do sleep 0.02; done; cat; }";
  const printing = (bytes: number) => handler("noisy", [idle], `head -c ${bytes} /dev/zero; echo > ~/printed`);
  team.configure(printing(1_000_000));
  expect((await team.shell(late)).stdout).toBe("\0".repeat(1_000_000));
  team.configure(printing(20_000_000));
  const { stdout } = await team.shell(`rm ~/printed; ${late}`);
  const warning = stdout.slice(stdout.lastIndexOf("\0") + 1);
  const dropped = Number(/too slowly, so (\d+) bytes that handlers printed were dropped\n$/.exec(warning)?.[1]);
  expect(stdout.length - warning.length + dropped).toBe(20_000_000);
});

test("a handler that times out is ended with a child that forked twice, which one that finished keeps", async () => {
  await using team = new Team().useClock();
  const daemon = (name: string) => `(setsid sh -c 'echo $$ > ~/${name}; exec sleep 600' >/dev/null 2>&1 &)`;
  team.configure(
    handler("hung", [idle], `${daemon("a")}; sleep 600`, 'timeout = "1m"') + handler("done", [idle], daemon("b")),
  );
  const emit = team.start(["drain", "emit", idle, "--deadline", "10m"]);
  await waitFor("both children", () => read(team, "a") && read(team, "b"));
  team.skip("1m");
  expect((await emit.done).code).toBe(4);
  await waitFor("the hung handler's child to end", () => !isRunning(Number(read(team, "a"))));
  expect(isRunning(Number(read(team, "b")))).toBe(true);
});

test("watch --timeout and send --wait end with no reader, and the mail stays pending", async () => {
  await using team = await startTeam(["ana", "bob"]);
  await team.send("ana", "bob", "one");
  expect((await stalled(team, "watch --as bob --timeout 0.2 >&9 2>&9").done).code).toBe(4);
  expect((await stalled(team, "send bob two --as ana --wait 0.2 >&9 2>&9").done).code).toBe(4);
  expect(await team.inbox("bob")).toEqual(["one", "two"]);
});

test("send --wait gives up on an input that never ends, and sends none of it", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const send = team.start(["send", "bob", "--as", "ana", "--wait", "0.2"], { input: null });
  send.child.stdin?.write("half of a");
  expectError(await send.done, 4, "standard input did not end within 2 s, so nothing was sent");
  expect(await team.inbox("bob")).toEqual([]);
});

test("a server whose output nobody reads still serves, and ends on TERM", async () => {
  await using team = await startTeam(["ana"]);
  const socket = `${team.root}/hub.sock`;
  const server = stalled(team, `hub serve --as ana --socket ${socket} >&9 2>&9`);
  const healthy = () =>
    fetch("http://localhost/healthz", { unix: socket }).then(
      ({ ok }) => ok,
      () => false,
    );
  await waitFor("the server", healthy);
  server.kill();
  expect((await server.done).code).toBe(0);
});

async function agentWithMail() {
  const team = await startTeam(["ana"]);
  setUp(team, ["claude"]);
  const agent = new StandIn(team, "claude");
  await agent.fire("start");
  await team.send("ana", "project-claude", "hello");
  return { team, agent, input: JSON.stringify({ session_id: agent.id, cwd: agent.cwd }) };
}

test("a hook whose host never reads exits 0, and leaves the mail for the next", async () => {
  const { agent, input, ...rest } = await agentWithMail();
  await using team = rest.team;
  const { stdout } = await agent.run(`${fullPipe} belay hook claude PostToolUse >&9 2>&9; echo $?`, input);
  expect(stdout).toBe("0\n");
  expect(await Bun.file(`${team.state}/hooks.log`).text()).toContain("the output was not read within 1 s");
  expect(bodies(await agent.toolEnd())).toEqual(["hello"]);
});

test("a hook whose host never closes its input goes on once the JSON is whole", async () => {
  const { agent, input, ...rest } = await agentWithMail();
  await using _ = rest.team;
  const { stdout } = await agent.run("mkfifo ~/in; exec 9<>~/in; cat >&9; belay hook claude PostToolUse <&9", input);
  expect(stdout).toContain("hello");
});

test("a hook whose input stops halfway exits 0, and says why", async () => {
  await using team = new Team();
  const hook = team.start(["hook", "claude", "Stop"], { input: null });
  hook.child.stdin?.write('{"tool_input": {}');
  expectError(await hook.done, 0, "the hook's input did not end within 3 s");
});
