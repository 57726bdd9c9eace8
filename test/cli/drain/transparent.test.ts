import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { Collector } from "../../drain/support/collector.ts";
import { disposed, idle, recorder, types } from "../../drain/support/handlers.ts";
import { runtimes } from "../../drain/support/programs.ts";
import { isRunning } from "../../support/running.ts";
import { repository, Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

const counter = [...runtimes.bun, `${repository}/test/drain/support/count-signals.mjs`];
const isStopped = (pid: number) => /\) T /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

/** Runs a script twice, with `$W` as nothing and as the wrapper, and expects no difference. */
async function same(team: Team, script: string, env = {}): Promise<string> {
  const bare = await team.shell(script, { env: { ...env, W: "" } });
  const wrapped = await team.shell(script, { env: { ...env, W: `${team.command.join(" ")} drain --` } });
  expect([wrapped.code, wrapped.stdout, wrapped.stderr]).toEqual([bare.code, bare.stdout, bare.stderr]);
  return wrapped.stdout;
}

test("with no endpoint and no handlers it only runs the command", async () => {
  await using team = new Team();
  expect(await same(team, `EMPTY= ODD=$'\\xff\\n=' $W env | grep -av '^[W_]=' | od -c`)).toContain("377");
  await team.ok(["drain", "emit", "turn.started"]);
  expect((await team.ok(["drain"])).stdout).toBe("nothing waits\n");
  expect(existsSync(team.state)).toBe(false);
  expect(team.pids()).toEqual([]);
});

test("arguments, standard input and output arrive byte for byte", async () => {
  await using team = new Team();
  expect(await same(team, `$W printf '[%s]' '' --help -- 'a b' '$HOME' $'\\xfe' | od -c`)).toContain("376");
  await same(team, "seq 100000 | $W cat | md5sum; printf 'a\\nb\\n' | { $W true; cat; }");
  expect(await same(team, "$W yes | head -1; echo $PIPESTATUS")).toBe("y\n141\n");
});

test("the exit code is the command's, or 128 + its signal", async () => {
  await using team = new Team();
  const scripts = { "exit 0": 0, "exit 2": 2, "exit 255": 255, "kill -9 $$": 137, "kill $$": 143, "kill -INT $$": 130 };
  for (const [script, code] of Object.entries(scripts)) {
    expect(await team.belay(["drain", "--", "sh", "-c", script])).toMatchObject({ code, stdout: "", stderr: "" });
  }
});

test("a command that cannot start gives 127 or 126, and one with no #! line runs", async () => {
  await using team = new Team();
  team.write(`${team.bin}/plain`, "echo ran $1\n", 0o755);
  team.write(`${team.bin}/locked`, "#!/bin/sh\n");
  team.write(`${team.bin}/orphan`, "#!/no/such/interpreter\n", 0o755);
  team.write(`${team.bin}/true`, "shadows nothing, since it is not executable");
  for (const [name, code] of Object.entries({
    nope: 127,
    "./nope": 127,
    "": 127,
    orphan: 127,
    locked: 126,
    "/": 126,
  })) {
    expect(await team.belay(["drain", "--", name])).toMatchObject({
      code,
      stderr: expect.stringContaining(`"${name}"`),
    });
  }
  await team.ok(["drain", "--", "true"]);
  expect((await team.ok(["drain", "--", "plain", "it"])).stdout).toBe("ran it\n");
});

test("a command with no -- before it is refused, with the fix", async () => {
  await using team = new Team();
  expect(await team.belay(["drain", "true"])).toMatchObject({ code: 2, stderr: expect.stringContaining("put --") });
});

describe.each(["alone", "with a receiver and handlers"])("%s", (mode) => {
  function setUp(team: Team, collector: Collector) {
    if (mode !== "alone") team.configure(recorder());
    return mode === "alone" ? {} : collector.env;
  }

  test("inherited descriptors are handed on, and none of Belay's [Deno too]", async () => {
    await using team = new Team();
    using collector = new Collector();
    const script = `$W sh -c 'ls /proc/$$/fd; cat <&5' 3</dev/null 5<<<five 77>/dev/null; $W cat <(echo substituted)`;
    expect(await same(team, script, setUp(team, collector))).toMatch(/77\n.*five\nsubstituted/s);
  });

  test("ignored signals stay ignored, and no other is", async () => {
    await using team = new Team();
    using collector = new Collector();
    const show = "$W grep -E 'Sig(Ign|Blk)' /proc/self/status";
    const script = `${show}; ${show} & wait; trap '' HUP TERM USR1; ${show}`;
    expect(await same(team, script, setUp(team, collector))).toContain("4201");
  });

  test("a signal reaches the command once, whether sent to the wrapper or to the group", async () => {
    await using team = new Team();
    using collector = new Collector();
    const run = team.start(["drain", "--", ...counter], { env: setUp(team, collector) });
    await run.waitForLines(1);
    const wanted: string[] = [];
    for (const target of [run.pid, -run.pid]) {
      for (const name of ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGALRM"]) {
        process.kill(target, name);
        await run.waitForLines(wanted.push(`got ${name}`) + 1);
      }
    }
    run.kill("SIGUSR2");
    expect((await run.done).lines.slice(1)).toEqual(wanted);
    expect(run.code).toBe(0);
    expect(types(team)).toEqual(mode === "alone" ? [] : [idle, disposed]);
    expect(team.pids()).toEqual([]);
  });
});

test("a command that has left the group still gets the group's signal", async () => {
  await using team = new Team();
  const run = team.start(["drain", "--", "setsid", "sh", "-c", "echo ready; exec sleep 600"]);
  await run.waitForLines(1);
  process.kill(-run.pid, "SIGTERM");
  expect((await run.done).code).toBe(143);
});

test("the wrapper stops with its command, and goes on whichever of them is continued", async () => {
  await using team = new Team();
  const run = team.start(["drain", "--", ...counter]);
  const command = Number((await run.waitForLines(1))[0]?.split(" ")[1]);
  for (const target of [run.pid, command]) {
    process.kill(command, "SIGSTOP");
    await waitFor("the wrapper to stop", () => isStopped(run.pid));
    process.kill(target, "SIGCONT");
    await waitFor("both to go on", () => !isStopped(run.pid) && !isStopped(command));
  }
  process.kill(command, "SIGSTOP");
  await waitFor("the wrapper to stop", () => isStopped(run.pid));
  process.kill(command, "SIGKILL");
  expect((await run.done).code).toBe(137);
});

test("a killed wrapper leaves its command, and nothing of its own", async () => {
  await using team = new Team();
  const run = team.start(["drain", "--", ...counter]);
  const command = Number((await run.waitForLines(1))[0]?.split(" ")[1]);
  const children = () => readFileSync(`/proc/${run.pid}/task/${run.pid}/children`, "utf8").trim().split(" ");
  const probe = Number(await waitFor("the probe", () => children()[1]));
  run.kill("SIGKILL");
  await waitFor("the probe to end", () => !isRunning(probe));
  expect(isRunning(command)).toBe(true);
});
