import { expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { join } from "shlex";
import { Container } from "../../support/container.ts";
import { expectError } from "../../support/expect.ts";
import { isRunning } from "../../support/running.ts";
import { startTeam } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";
import { exits, FakeAgent, grokSessions, idler, listening } from "./support.ts";

const uuid = "0199a3c2-7b1e-4f60-9d55-3c1f0a8e2b47";

test("a watcher with an empty session id is bound all the same, and exits with its agent", async () => {
  await using team = await startTeam(["ana"]);
  const grok = await FakeAgent.start(team, "grok", [], { env: { GROK_SESSION_ID: "" } });
  const watcher = await grok.run('belay watch --as bob --host grok-build --session "$GROK_SESSION_ID"');
  expect(await listening(team, "bob")).toBe(`grok.${grok.pid}`);
  await team.send("ana", "bob", "before");
  await waitFor("the mail", () => watcher.stdout().includes("before"));
  grok.process.kill("SIGKILL");
  await waitFor("the agent to die", () => !isRunning(grok.pid));
  await team.send("ana", "bob", "after");
  expect(await watcher.exitCode()).toBe(0);
  expect(watcher.stdout()).not.toContain("after");
  expect(await team.member("bob")).toMatchObject({ listening: false, instance: null });
  expect(await team.inbox("bob")).toContain("after");
  expect((await exits(team))[0]).toMatchObject({ name: "bob", host: "grok", cause: "owner-died" });
});

test("a zombie owner is dead", async () => {
  await using team = await startTeam();
  const parent = team.spawn(["bash", "-c", "sleep 600 & echo $!; exec sleep 600"]);
  const owner = Number((await parent.waitForLines(1))[0]);
  const watcher = team.start(["watch", "--as", "bob", "--owner", String(owner)]);
  expect(await listening(team, "bob")).toBe(`shell.${owner}`);
  process.kill(owner, "SIGKILL");
  expect((await watcher.done).code).toBe(0);
  expect(await Bun.file(`/proc/${owner}/stat`).text()).toContain(") Z ");
  expectError(await team.belay(["watch", "--as", "bob", "--owner", String(owner)]), 3, "is not running");
});

test("a stopped owner is alive", async () => {
  await using team = await startTeam(["ana"]);
  const owner = team.spawn(["sleep", "600"]);
  const watcher = team.start(["watch", "--as", "bob", "--owner", String(owner.pid)]);
  await listening(team, "bob");
  owner.kill("SIGSTOP");
  await team.send("ana", "bob", "still there");
  expect((await watcher.waitForLines(1))[0]).toContain("still there");
});

test("two fresh Grok sessions in one project bind each to its own, and never share a label", async () => {
  await using team = await startTeam(["ana"]);
  grokSessions(team, ["old", "first", "second"]);
  const [one, two] = [await FakeAgent.start(team, "grok"), await FakeAgent.start(team, "grok")];
  const [first] = await Promise.all([one.run("belay watch --as bob"), two.run("belay watch --as cy")]);
  const [bob, cy] = [await listening(team, "bob"), await listening(team, "cy")];
  expect([bob?.split(".")[1], cy?.split(".")[1]]).toEqual([String(one.pid), String(two.pid)]);
  expect([bob?.split(".")[0], cy?.split(".")[0]].sort()).toEqual(["first", "second"]);
  one.process.kill("SIGKILL");
  await first.exitCode();
  expect(await team.member("cy")).toMatchObject({ listening: true, instance: cy });
});

test("two Grok sessions that resumed the same id are two instances", async () => {
  await using team = await startTeam();
  const one = await FakeAgent.start(team, "grok", ["--resume", uuid]);
  const two = await FakeAgent.start(team, "grok", [`--resume=${uuid}`]);
  const holder = await one.run("belay watch --as bob --host grok");
  expect(await listening(team, "bob")).toBe(`${uuid}.${one.pid}`);
  const second = await two.run("belay watch --as bob --host grok");
  expect(await second.exitCode()).toBe(3);
  expect(second.stderr()).toContain(`${uuid}.${one.pid}`);
  expect(isRunning(holder.pid)).toBe(true);
  expect((await exits(team))[0]).toMatchObject({ cause: "refused", instance: `${uuid}.${two.pid}` });
});

test("a fresh session does not take the folder that another resumed, even before that one has a watcher", async () => {
  await using team = await startTeam();
  grokSessions(team, ["fresh", "resumed"]);
  team.write(`${team.home}/.grok/sessions/${team.project.replaceAll("/", "%2F")}/prompt_history.jsonl`, "");
  await FakeAgent.start(team, "grok", ["--resume", "resumed"]);
  const fresh = await FakeAgent.start(team, "grok");
  await fresh.run("belay watch --as bob");
  expect(await listening(team, "bob")).toBe(`fresh.${fresh.pid}`);
});

test("the session is the flag, else the host's own variable, else the resume id", async () => {
  await using team = await startTeam();
  grokSessions(team, ["folder"]);
  const grok = await FakeAgent.start(team, "grok", ["--resume", "resumed"], { env: { CLAUDE_CODE_SESSION_ID: uuid } });
  await grok.run("GROK_SESSION_ID=variable belay watch --as flag --session flag");
  await grok.run("GROK_SESSION_ID=variable belay watch --as variable --session ''");
  await grok.run("GROK_SESSION_ID=' ' belay watch --as resumed --session= --project= --owner= --host=");
  for (const name of ["flag", "variable", "resumed"]) expect(await listening(team, name)).toBe(`${name}.${grok.pid}`);
});

test("the owner is the nearest agent, or the nearest of --host", async () => {
  await using team = await startTeam();
  const grok = await FakeAgent.start(team, "grok");
  const script = team.write(
    `${team.root}/hermes`,
    "belay watch --as inner & belay watch --as outer --host grok & wait",
  );
  const hermes = await grok.run(`bash ${script}`);
  expect(await listening(team, "inner")).toBe(`hermes.${hermes.pid}`);
  expect(await listening(team, "outer")).toBe(`grok.${grok.pid}`);
});

test("a subshell, which has its agent's command line, is not the owner", async () => {
  await using team = await startTeam();
  const grok = team.spawn(["bash", team.write("grok", "(belay watch --as bob; echo ended; sleep 600) & wait")]);
  expect(await listening(team, "bob")).toBe(`grok.${grok.pid}`);
  grok.kill("SIGKILL");
  expect(await grok.waitForLines(1)).toEqual(["ended"]);
});

test("sessions under Codex's shared daemon are told apart by their ids", async () => {
  await using team = await startTeam();
  const daemon = await FakeAgent.start(team, "codex", ["app-server"]);
  await daemon.run("CODEX_THREAD_ID=one belay watch --as bob");
  expect(await listening(team, "bob")).toBe(`one.${daemon.pid}`);
  expect(await (await daemon.run("CODEX_THREAD_ID=two belay watch --as bob")).exitCode()).toBe(3);
});

test("with no agent above, the owner is the parent; under env -i, from a set -u shell", async () => {
  await using team = await startTeam();
  const box = await Container.start(team);
  const kept = [`HOME=${team.home}`, `DENO_DIR=${team.env.DENO_DIR}`];
  const belay = join(["env", "-i", ...kept, ...team.command]);
  const shell = box.spawn(["bash", "-uc", `${belay} watch --as bob --session "\${NONE:-}" & echo $$ $!; wait`]);
  const [parent = 0, watcher = 0] = (await shell.waitForLines(1))[0]?.split(" ").map(Number) ?? [];
  expect(await listening(team, "bob")).toBe(`shell.${parent}`);
  expect(await box.shell(`set -u; ${belay} reap --dry-run`)).toContain(`pid ${parent}, is running`);
  await box.kill(parent);
  await waitFor("the watcher to exit", () => !box.isRunning(watcher));
  expect(shell.stderr).not.toContain("belay");
});

test("a watcher whose parent has already gone is refused, unless it says that it is a service", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const box = await Container.start(team);
  await team.send("ana", "bob", "kept");
  const adopted = (flags: string) =>
    box.shell(`(while kill -0 $$; do sleep 0.02; done; exec belay watch --as bob ${flags}) >out 2>/dev/null &`);
  await adopted("");
  const [exit] = await waitFor("the refusal", async () => (await exits(team)).length > 0 && exits(team));
  expect(exit).toMatchObject({ cause: "refused", reason: expect.stringContaining("--owner none") });
  expect(await team.inbox("bob", "--peek")).toEqual(["kept"]);
  await adopted("--owner NONE");
  expect(await listening(team, "bob")).toBeNull();
  expect(await box.reap()).toMatchObject([{ action: "kept", reason: expect.stringContaining("service") }]);
});

test("with no --host, a detached watcher takes the host from its variable, even an empty one", async () => {
  await using team = await startTeam();
  const box = await Container.start(team);
  const grok = await box.detach([idler(team, "grok")]);
  await box.shell("(while kill -0 $$; do sleep 0.02; done; GROK_SESSION_ID= exec belay watch --as bob) >out 2>&1 &");
  expect(await listening(team, "bob")).toBe(`grok.${grok}`);
});

test("a detached watcher binds only if exactly one agent of its host fits the project", async () => {
  await using team = await startTeam(["ana", "bob"]);
  await team.send("ana", "bob", "kept");
  const args = ["watch", "--as", "bob", "--host", "grok"];
  mkdirSync(`${team.project}-other`);
  await FakeAgent.start(team, "grok", [], { cwd: `${team.project}-other` });
  await FakeAgent.start(team, "grok", [], { cwd: team.root });
  await FakeAgent.start(team, "hermes", ["grok"]);
  await FakeAgent.start(team, "grok", ["mcp", "list"]);
  expectError(await team.belay(args), 3, "none is running", "--owner");
  const one = await FakeAgent.start(team, "grok", ["--resume", "abc"]);
  const two = await FakeAgent.start(team, "grok", ["--cwd", team.project], { cwd: team.home });
  expectError(await team.belay(args), 3, "2 are running", String(one.pid), String(two.pid));
  expectError(await team.belay([...args, "--count", "1"]), 3, "2 are running");
  expect(await team.inbox("bob", "--peek")).toEqual(["kept"]);
  two.process.kill("SIGKILL");
  await two.process.done;
  const watcher = team.start([...args, "--project", `${team.project}/`], { cwd: "/" });
  expect(await listening(team, "bob")).toBe(`abc.${one.pid}`);
  one.process.kill("SIGKILL");
  expect((await watcher.done).code).toBe(0);
});

test("a launcher and the program that it starts count as one agent", async () => {
  await using team = await startTeam();
  const gemini = team.write(
    `${team.root}/gemini`,
    'if [ "$INNER" ]; then echo $$; read -r _; else INNER=1 bash "$0" "$@"; fi; :',
  );
  const [inner] = await team.spawn(["bash", gemini, "--resume", uuid], { input: null }).waitForLines(1);
  team.start(["watch", "--as", "bob", "--host", "gemini"]);
  expect(await listening(team, "bob")).toBe(`${uuid}.${inner}`);
});

test.each([
  [["--owner", "0"], 2, "expected a pid"],
  [["--owner", "-1"], 2, "expected a pid"],
  [["--owner", "99999999999"], 2, "expected a pid"],
  [["--owner", "2147483647"], 3, "is not running"],
  [["--host", "vim"], 2, "the hosts are"],
  [["--session", "a\nb"], 2, "control"],
  [["--project", "missing"], 2, "not a folder"],
  [["--project", "/etc/passwd"], 2, "not a folder"],
])("watch %j is explained, and logged", async (flags, code, phrase) => {
  await using team = await startTeam();
  expectError(await team.belay(["watch", "--as", "bob", ...flags]), code, phrase);
  expect(await exits(team)).toMatchObject([{ reason: expect.stringContaining(phrase) }]);
});

test("a send that waits ends with its agent, and leaves the reply pending", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const agent = await FakeAgent.start(team, "claude");
  const asking = await agent.run("belay send bob ready --as ana --wait 10m");
  const id = await waitFor("the question", () => /sent (\w+) /.exec(asking.stderr())?.[1]);
  agent.process.kill("SIGKILL");
  await waitFor("the agent to die", () => agent.process.code !== undefined);
  await team.send("bob", "ana", "yes", "--reply-to", id);
  expect([await asking.exitCode(), asking.stdout()]).toEqual([1, ""]);
  expect(await team.inbox("ana")).toEqual(["yes"]);
});

test("a user's systemd, which adopts orphans, is no more an owner than init is", async () => {
  await using team = await startTeam(["bob"]);
  await team.send("ana", "bob", "kept");
  const systemd = team.write("systemd", "setsid belay watch --as bob --count 1\nexit $?\n");
  expectError(await team.spawn(["bash", systemd, "--user"]).done, 3, "--owner none");
  expect(await team.inbox("bob")).toEqual(["kept"]);
});
