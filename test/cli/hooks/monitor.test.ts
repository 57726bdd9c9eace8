import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { fill } from "../../support/fill.ts";
import { bodies, receipt, StandIn, setUp } from "../../support/stand-in.ts";
import { startTeam } from "../../support/team.ts";
import { numbered, waitFor } from "../../support/wait.ts";

/** Starts a command as a monitor tool does. Its output is the stand-in's stderr, which is a socket. */
function monitor({ process, id, host }: StandIn, command: string): () => string[] {
  const variable = host === "claude" ? `CLAUDE_CODE_SESSION_ID=${id}` : "GROK_SESSION_ID=";
  process.child.stdin?.write(`${variable} sh -c '${command}' >&2 </dev/null &\n`);
  return () => process.stderr.split("\n").slice(0, -1);
}

/** Runs a command whose output is a socket that keeps writes apart. Passes that on, and notes each write's size. */
const countWrites = String.raw`use Socket;
socketpair(my $in, my $out, AF_UNIX, SOCK_SEQPACKET, 0) or die;
if (fork) { open STDOUT, ">&", $out; exec @ARGV }
close $out;
open my $sizes, ">", "sizes";
while (sysread $in, my $bytes, 65536) { syswrite $sizes, length($bytes) . "\n"; syswrite STDOUT, $bytes }
`;

test("lines and batches stay within a monitor's limits", async () => {
  await using team = await startTeam(["ana"]);
  setUp(team, ["claude"], "monitor");
  const agent = await new StandIn(team, "claude").warm();
  const long = await team.send("ana", "project-claude", "😀".repeat(5000));
  const letters = numbered(14).map((number) => `${number} ${"x".repeat(380)}`);
  await fill(team, "ana", "project-claude", letters);
  const lines = monitor(agent, `exec perl ${team.write("count.pl", countWrites)} belay watch --host claude`);
  await waitFor("the first batch", () => lines().length > 0);
  await waitFor("its mark", async () => (await receipt(team, long.id)) === "delivered");
  await waitFor("the rest", () => lines().length >= 15);
  expect(bodies(lines().slice(1).join("\n"))).toEqual(letters);
  expect(lines()[0]).toMatch(new RegExp(`hub show ${long.id}\\): (😀)+… \\[belay receipt \\w+\\]$`));
  for (const line of lines()) expect(line.length).toBeLessThan(500);
  const largest = Math.max(...readFileSync(`${team.project}/sizes`, "utf8").split("\n").map(Number));
  expect(largest).toBeWithin(1000, 3000);
  await agent.prompt(`<task-notification><event>${lines()[0]}</event></task-notification>`);
  expect(await receipt(team, long.id)).toBe("seen");
});

test("no hook overtakes the lines that a monitor has queued", async () => {
  await using team = await startTeam(["ana"]);
  setUp(team, ["claude"], "monitor");
  const agent = await new StandIn(team, "claude").warm();
  const first = await team.send("ana", "project-claude", "first");
  // Minutes of a monitor's allowance, so that the hooks find mail however slow they are.
  await fill(team, "ana", "project-claude", Array(500).fill("x".repeat(380)));
  const last = await team.send("ana", "project-claude", "last");
  monitor(agent, "belay watch --host claude");
  await waitFor("the first mark", async () => (await receipt(team, first.id)) === "delivered");
  expect([await agent.prompt(), await agent.toolEnd(), await agent.fire("stop")]).toEqual(["", "", ""]);
  expect(await receipt(team, last.id)).toBe("pending");
});

test("once its stream has ended, a line that never showed goes again by a hook, ahead of later mail", async () => {
  await using team = await startTeam();
  setUp(team, ["claude"], "monitor");
  const agent = await new StandIn(team, "claude").warm();
  await agent.prompt();
  const lines = monitor(agent, "echo $$; exec belay watch --host claude");
  const { id } = await team.send("ana", "project-claude", "dropped");
  await waitFor("its mark", async () => (await receipt(team, id)) === "delivered");
  process.kill(Number(await waitFor("the watcher's pid", () => lines()[0])), "SIGTERM");
  await waitFor("the stream to end", async () => !(await team.member("project-claude")).listening);
  await team.send("ana", "project-claude", "next");
  expect(bodies(await agent.toolEnd())).toEqual(["dropped", "next"]);
});

test("under Claude, a watch that writes to a file is refused unless it is bounded", async () => {
  await using team = await startTeam();
  setUp(team, ["claude"], "monitor");
  const agent = await new StandIn(team, "claude").warm();
  await team.send("ana", "project-claude", "x".repeat(1000));
  expect(await agent.run("belay watch > out")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("Monitor tool"),
  });
  expect((await agent.run("belay watch --count 1 > out")).code).toBe(0);
  expect(bodies(readFileSync(`${team.project}/out`, "utf8"))).toEqual(["x".repeat(1000)]);
});

test("under Grok a file is the right output, and JSON lines keep to the limit too", async () => {
  await using team = await startTeam();
  setUp(team, ["grok"], "monitor");
  const agent = await new StandIn(team, "grok").warm();
  const { id } = await team.send("ana", "project-grok", '"'.repeat(1000));
  const out = team.write("out", "");
  monitor(agent, "belay watch --host grok --json >> out 2>&1");
  const line = await waitFor("a line", () => readFileSync(out, "utf8"));
  expect(line.length).toBeLessThanOrEqual(500);
  expect(JSON.parse(line)).toMatchObject({ id, from: "ana", more: expect.stringContaining(`hub show ${id}`) });
  agent.note(line);
  await waitFor("the marker to be found", async () => (await receipt(team, id)) === "seen");
});

test("what `| tail` swallows comes again, in the end through a hook", async () => {
  await using team = (await startTeam()).useClock();
  setUp(team, ["claude"], "monitor");
  const agent = await new StandIn(team, "claude").warm();
  const lines = monitor(agent, "belay watch --host claude | tail -n 5");
  const { id } = await team.send("ana", "project-claude", "hello");
  await waitFor("the watcher to give up", async () => {
    // The watcher looks for a marker only in the first seconds after its write, so the steps are short.
    if ((await receipt(team, id)) === "delivered") team.skip("1s");
    return lines().length >= 4;
  });
  expect(lines()[0]).toContain("does not reach the conversation");
  expect(bodies(await agent.prompt())).toEqual(["hello"]);
});
