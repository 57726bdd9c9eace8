import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync, mkdirSync } from "node:fs";
import { watchdogLines } from "../../../src/pane/lines.ts";
import { HostedTeam, killEverything } from "../../support/hosted.ts";
import { isRunning, type Json } from "../../support/running.ts";
import { StandIn, setUp } from "../../support/stand-in.ts";
import { waitFor } from "../../support/wait.ts";

const actions = (results: Json[]) => Object.fromEntries(results.map(({ name, action }) => [name, action]));

const filesWith = async (team: HostedTeam, secret: string) =>
  (await team.spawn(["grep", "-rlF", "--exclude-dir=bin", secret, team.state]).done).lines;

test("a team file's team starts once, and comes back after a power cut with all that it had", async () => {
  await using team = await new HostedTeam().withPerson();
  const file = (more = "") => `
    [agents.lead]
    host = "claude"
    role = "You plan."
    prompt = "-read the README"
    args = ["--model", "opus"${more}]
    [agents.worker]
    host = "codex"
    count = 1
    dir = "a b"
    rooms = ["${more ? "ops" : "dev"}"]`;
  team.write("belay.toml", file());
  mkdirSync(`${team.project}/a b`);
  const env = { SECRET: "before-the-cut" };
  const both = await Promise.all([1, 2].map(() => team.json(["up", "--yes"], { env })));
  expect(both.flatMap((it) => it.map(({ action }) => action)).sort()).toEqual(["kept", "kept", "started", "started"]);
  expect(team.starts("lead")).toMatchObject([{ args: ["--model", "opus", "--", "-read the README"] }]);
  expect(team.starts("worker-1")).toMatchObject([{ cwd: `${team.project}/a b`, secret: env.SECRET }]);
  await team.fire("lead", "SessionStart compact");
  expect(team.read("told-lead").match(/Your role on this team: You plan\./g)).toHaveLength(2);
  expect(team.read("told-worker-1")).not.toContain("Your role");
  const sessions = [(await team.status("lead")).session, (await team.status("worker-1")).session];
  await team.fire("worker-1", "UserPromptSubmit");
  expect(await filesWith(team, env.SECRET)).not.toBeEmpty();

  await killEverything(team);
  expect((await team.ok(["status"])).stdout).toMatch(/project is down, and was not taken down: lead.*\n.*→ belay up\n/);
  expect((await team.belay(["doctor"])).stdout).toMatch(/^note +agents +the team of .* is down.*\n.*fix: belay up$/m);
  expect(await team.json(["needs", "--all"])).toEqual([]);
  expect(await filesWith(team, env.SECRET)).toEqual([]);
  await team.send("pat", "lead", "while you were away");

  expect(actions(await team.json(["up"], { env: { SECRET: "after" } }))).toEqual({
    lead: "resumed",
    "worker-1": "resumed",
  });
  expect(team.starts("lead")[1]).toMatchObject({ secret: "after", args: ["--model", "opus", "--resume", sessions[0]] });
  expect(team.starts("worker-1")[1]?.args).toEqual([
    "--no-daemon",
    "resume",
    sessions[1],
    "--",
    watchdogLines.restarted,
  ]);
  expect(team.read("told-lead")).toContain("while you were away");
  expect((await team.ok(["status", "--line"])).stdout).not.toContain("down");

  team.write("belay.toml", file(', "--verbose"'));
  expect(await team.json(["up", "--yes"])).toMatchObject([
    { action: "kept", reason: expect.stringContaining("differs in args") },
    { action: "kept", reason: null },
  ]);
  expect((await team.member("worker-1")).rooms).toEqual(["ops", "project"]);

  const [task] = await team.json(["task", "add", "worker-1", "for later", "--as", "pat"]);
  expect(actions(await team.json(["down"]))).toEqual({ lead: "stopped", "worker-1": "stopped" });
  await waitFor("no process to be left", () => team.pids().length === 0, 2000);
  expect([await team.json(["needs"]), await team.inbox("pat"), team.starts().length]).toEqual([[], [], 4]);
  expect((await team.ok(["status"])).stdout).not.toContain("is down");
  expect(await team.status("worker-1")).toMatchObject({
    state: "ended",
    reason: "it was taken down",
    tasks: [task.id],
  });
});

test("with no file, agents started by hand come back after tmux has gone, unless they had quit [Deno too]", async () => {
  await using team = new HostedTeam();
  await team.scene(["setup", "claude", "codex", "--mode", "turn"]);
  expect(await team.ok(["up"])).toMatchObject({ stdout: "no agents\n", stderr: expect.stringContaining("belay.toml") });
  for (const line of ["ana claude --model opus 'a prompt'", "bob codex --no-daemon", "cy claude"])
    await team.tmux("send-keys", "-t", await team.shellWindow(), `BELAY_AS=${line}`, "Enter");
  await waitFor("their first hooks", () => ["ana", "bob", "cy"].every((name) => team.read(`told-${name}`)));
  for (const line of ["UserPromptSubmit", "Stop"]) await team.fire("bob", line);
  const [ana, bob, cy] = await team.scene(["status"]);
  await team.tmux("send-keys", "-t", cy.pane, "quit", "Enter");
  await waitFor("cy to quit", () => !isRunning(team.starts("cy")[0]?.pid ?? 0));
  await team.tmux("kill-server");
  await waitFor("everything to end", () => team.pids().length === 0);
  expect((await team.status("ana")).state).toBe("ended");
  expect((await team.ok(["status"])).stdout).toMatch(/is down, and was not taken down: ana.*\n/);

  team.write(`${team.log}/kept`, `${ana.session}\n`);
  const back = await team.ok(["up", "--json"]);
  expect(back.json).toMatchObject([
    { name: "ana", action: "resumed", dir: team.project, reason: null },
    { name: "bob", action: "started", reason: expect.stringContaining(`${bob.session} could not be resumed`) },
  ]);
  expect(team.starts("ana")[1]?.args).toEqual(["--model", "opus", "--resume", ana.session]);
  expect(team.starts("bob")[2]?.args.at(-1)).toContain("could not be resumed");
  expect(await team.belay(["up", "anna"])).toMatchObject({ code: 2, stderr: expect.stringContaining('mean "ana"') });
});

test("after a change of boot id, processes that have the old ids are nobody's, and nothing is a need", async () => {
  await using team = new HostedTeam();
  const start = ["pane", "start", "ana", "--host", "claude"];
  await team.ok([...start, "--role", "You test.", "--", "--verbose"], { env: { SECRET: "of-the-last-boot" } });
  const { session } = await team.status("ana");
  const server = await team.tmux("display-message", "-p", "#{pid}");
  await killEverything(team);
  const other = team.spawn(["sleep", "600"]);
  const boot = (await Bun.file("/proc/sys/kernel/random/boot_id").text()).trim();
  {
    using db = new Database(`${team.state}/private.db`);
    db.exec("PRAGMA secure_delete = ON");
    for (const place of ["agents process", "sessions owner", "panes record", "noted_launches seen"]) {
      const [table, column] = place.split(" ");
      db.run(`UPDATE ${table} SET ${column} = replace(${column}, ?, 'earlier')`, [boot]);
    }
    for (const table of ["roster", "noted_launches"]) db.run(`UPDATE ${table} SET server = ?`, [other.pid]);
    for (const table of ["panes", "pane_launches"]) db.run(`UPDATE ${table} SET server = ?`, [`${other.pid}-1`]);
    db.run("UPDATE panes SET record = replace(record, ?, ?)", [`"server":"${server}-`, `"server":"${other.pid}-`]);
    db.run("UPDATE panes SET record = json_set(record, '$.server', server)");
  }
  expect((await team.ok(["status", "--line"])).stdout).toBe("team down, 1 dead\n");
  expect([await team.json(["needs", "--all"]), await filesWith(team, "of-the-last-boot")]).toEqual([[], []]);

  expect(await team.json([...start, "--resume", "--prompt", "go on"])).toMatchObject([{ action: "resumed" }]);
  expect(team.starts()[1]?.args).toEqual(["--verbose", "--resume", session, "--", "go on"]);
  expect(team.read("told-ana").match(/You test\./g)).toHaveLength(2);
  await team.ok(["pane", "stop", "ana"]);
  expect([await team.json(["up"]), isRunning(other.pid)]).toEqual([[], true]);
  expect((await team.ok(start)).stderr).toContain(`--host claude -- --resume ${session}`);
});

test("a file runs only once it is trusted, an agent's yes does not last, and a failing host is given up on", async () => {
  await using team = new HostedTeam();
  const text = '[agents.w]\nhost = "claude"\ncount = 4\nargs = ["--bogus", "\\u001b[2J"]\n';
  team.write("belay.toml", text);
  const refused = await team.belay(["up"]);
  expect([refused.code, refused.stderr]).toEqual([3, expect.stringContaining("w-4: claude --bogus '\\u001b[2J'")]);
  expect(Object.values(actions(await team.json(["up", "--dry-run", "--yes"])))).toEqual(Array(4).fill("started"));
  expect([existsSync(`${team.project}/.claude`), team.starts()]).toEqual([false, []]);

  const agent = new StandIn(team, "gemini");
  expect(await agent.run("belay up w-1 --yes")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("this run only"),
  });
  const answer = (line: string) =>
    team.spawn(["script", "-qec", "belay up w-1", "/dev/null"], { input: line }).done.then(({ code }) => code);
  expect([await answer("\n"), await answer("y\n")]).toEqual([3, 1]);

  const failed = await team.belay(["up", "--json"]);
  expect([failed.code, failed.stderr]).toEqual([1, expect.stringContaining("unknown flag")]);
  expect(failed.json.map(({ reason }) => reason.slice(0, 20))).toEqual([
    ...Array(3).fill("claude did not start"),
    "not tried, since cla",
  ]);
  expect(team.starts().map(({ name }) => name)).toEqual(["w-1", "w-1", "w-1", "w-2", "w-3"]);

  team.write("belay.toml", `${text}# changed`);
  expect(await team.belay(["up"])).toMatchObject({ code: 3, stderr: expect.stringContaining("has changed") });
  team.write("belay.toml", `[agents.good]\nhost = "codex"\n[agents.bad]\nhost = "claude"\ndir = "nowhere"`);
  expect([(await team.belay(["up", "--yes"])).code, team.starts("good")]).toEqual([2, []]);
});

test("up tells of an unattended that is not applied, and gives the prompt to an agent whose host has changed", async () => {
  await using team = new HostedTeam();
  const up = async (keys: string) => {
    team.write("belay.toml", `[agents.ana]\nprompt = "begin"\n${keys}`);
    return (await team.json(["up", "--yes"]))[0];
  };
  await up('host = "claude"');
  expect((await up('host = "claude"\nunattended = true')).reason).toStartWith("differs in unattended");
  await team.ok(["down"]);
  expect((await up('host = "codex"')).action).toBe("started");
  expect(team.starts().map(({ args }) => args.at(-1))).toEqual(["begin", "begin"]);
});

test("down waits for the last turn's telemetry, and up then needs no file", async () => {
  await using team = new HostedTeam();
  const out = `${team.root}/events`;
  team.configure(
    `[[drain.handlers]]\nname = "slow"\non = ["server.instance.disposed"]\nrun = ["sh", "-c", "sleep 1; cat >> ${out}"]`,
  );
  await team.ok(["pane", "start", "ana", "--host", "codex"]);
  await team.fire("ana", "UserPromptSubmit");
  expect(await team.json(["down", "ANA"])).toEqual([
    { name: "ana", action: "stopped", dir: team.project, reason: null },
  ]);
  expect(await Bun.file(out).text()).toContain("server.instance.disposed");
  expect(await team.json(["down"])).toMatchObject([{ action: "kept", reason: "it was not running" }]);
  expect(actions(await team.json(["up"]))).toEqual({ ana: "resumed" });
});

test("an agent that has lost its pane is given a moment to end before its name is refused", async () => {
  await using team = new HostedTeam();
  setUp(team, ["hermes"]);
  const ending = new StandIn(team, "hermes", {
    env: { BELAY_AS: "ana", TMUX: `${team.root}/gone,1,0`, TMUX_PANE: "%0" },
  });
  await ending.prompt();
  const start = team.start(["pane", "start", "ana", "--host", "claude"]);
  await waitFor("it to wait", () => start.stderr.includes("may be ending"));
  ending.process.kill("SIGKILL");
  expect((await start.done).code).toBe(0);
});
