import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { formatIdentity, type Identity, identify, isOfEarlierBoot, liveness } from "../../src/process/identity.ts";
import { readEnviron, readExecutable, readOpenFiles, readProcess } from "../../src/process/read.ts";
import { readTable } from "../../src/process/table.ts";
import { kernel } from "../../src/runtime/kernel.ts";
import { listening } from "../cli/process/support.ts";
import { bootUuid, describe } from "../support/darwin/processes.ts";
import * as structs from "../support/darwin/structs.ts";
import { StandIn, setUp } from "../support/stand-in.ts";
import { startTeam, Team } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";

test("the model's structures have the sizes that a C compiler gives the headers' own", () => {
  const { kinfo_proc, stat, kevent, proc_vnodepathinfo, vnode_fdinfowithpath, socket_fdinfo } = structs;
  const all = [kinfo_proc, stat, kevent, proc_vnodepathinfo, vnode_fdinfowithpath, socket_fdinfo];
  expect(all.map((type) => structs.layoutOf(type).size)).toEqual([648, 144, 32, 2352, 1200, 792]);
});

test("arguments and variables are exact at every padding, and the kernel's own strings are neither", async () => {
  await using team = new Team();
  for (let length = 0; length < 8; length++) {
    const script = `exec 3>'open file'; exec -c -a '' /usr/bin/env -i 'LAST=${"x".repeat(length)}' bash -c 'echo; read' ''`;
    const child = team.spawn(["bash", "-c", script], { input: null });
    await child.waitForLines(1);
    expect(readProcess(child.pid)?.argv).toEqual(["bash", "-c", "echo; read", ""]);
    expect([...(readEnviron(child.pid) ?? [])]).toEqual([["LAST", "x".repeat(length)]]);
    expect(readExecutable(child.pid)).toEndWith("/bash");
    expect(readOpenFiles(child.pid)).toContain(`${team.project}/open file`);
  }
});

test("an empty first word and long arguments are kept, and a withheld environment is not an empty one", async () => {
  await using team = new Team();
  const long = Array(5).fill("x".repeat(100_000));
  const script = `exec -a '' bash -c 'echo; read' "$@"`;
  const child = team.spawn(["bash", "-c", script, "-", ...long], { input: null, env: { MODEL_RESTRICTED: "1" } });
  await child.waitForLines(1);
  expect(readTable().get(child.pid)?.argv).toEqual(["", "-c", "echo; read", ...long]);
  expect(readEnviron(child.pid)).toBeUndefined();
});

test("an identity is the text that the first release made from ps, and one from a sandbox holds outside", async () => {
  await using team = new Team();
  const child = team.spawn(["sleep", "600"]);
  const released = `${child.pid}:${describe(child.pid)?.["kp_proc.p_starttime.tv_sec"]}:${bootUuid()}:0`;
  const identity = identify(child.pid) as Identity;
  expect([formatIdentity(identity), liveness(released)]).toEqual([released, "alive"]);
  const sandboxed = { ...identity, boot: "unknown" };
  expect([liveness(sandboxed), liveness({ ...sandboxed, start: 1 })]).toEqual(["alive", "dead"]);
  expect(isOfEarlierBoot(sandboxed)).toBe(false);
  child.kill();
  await child.done;
  expect([liveness(released), liveness(sandboxed)]).toEqual(["dead", "dead"]);
});

test("an exit is announced to each who still listens, and one that is past is no error", async () => {
  await using team = new Team();
  const child = team.spawn(["sleep", "600"]);
  const told: string[] = [];
  const stops = ["left", "stayed"].map((name) => kernel.watchExit(child.pid, () => told.push(name)));
  stops[0]?.();
  child.kill();
  await waitFor("the exit", () => told.length > 0);
  stops[1]?.();
  kernel.watchExit(child.pid, () => told.push("late"))();
  expect(told).toEqual(["stayed"]);
});

test.each(["claude", "codex"] as const)("in %s's sandbox an agent is known, and its watcher runs", async (host) => {
  await using team = await startTeam(["ana"]);
  setUp(team, [host]);
  const agent = await new StandIn(team, host).warm();
  const name = await agent.name();
  const sandboxed = `export MODEL_SANDBOX=${host};`;
  expect((await agent.run(`${sandboxed} belay send ana hello`)).stderr).toBe("");
  expect(await team.json(["inbox", "--as", "ana"])).toMatchObject([{ from: name }]);
  const watching = agent.run(`${sandboxed} belay watch --host ${host} & until [ -e done ]; do sleep 0.05; done`);
  watching.catch(() => {});
  await listening(team, name);
  using db = new Database(`${team.state}/private.db`, { readonly: true });
  const { process, owner } = db.query("SELECT process, owner FROM watchers").get() as Record<string, string>;
  expect([liveness(process), liveness(owner)]).toEqual(["alive", "alive"]);
  // Where the agent cannot be seen, the shell that it started stands in for it.
  if (host === "claude") agent.process.kill("SIGKILL");
  else team.write("done", "");
  await waitFor("the watcher to end", () => liveness(process) === "dead");
  team.write("done", "");
});
