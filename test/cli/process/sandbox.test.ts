import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { Container, isRoot, unshare } from "../../support/container.ts";
import { expectError } from "../../support/expect.ts";
import type { StartOptions } from "../../support/running.ts";
import { startTeam, type Team } from "../../support/team.ts";
import { exits, idler, listening, stoppedOrphan } from "./support.ts";

/** Belay as a host's sandbox runs it: in a PID namespace of its own, able to write only `mail/`. */
function sandboxed(team: Team, args: string[], { mail = true, ...options }: StartOptions & { mail?: boolean } = {}) {
  const bind = (folder: string, mode: string) =>
    `mount --bind ${folder} ${folder}; mount -o remount,bind,${mode} ${folder}`;
  const mounts = `${bind(team.state, "ro")}; ${mail ? bind(`${team.state}/mail`, "rw") : ":"}`;
  return team.spawn([...unshare, "bash", "-ec", `${mounts}; "$@"; exit`, "sandbox", ...team.command, ...args], options);
}

test("a name is held across PID namespaces: a relaunch takes over, and a stranger is told who has it", async () => {
  await using team = await startTeam(["ana"]);
  const launch = (session: string, pid: string) =>
    sandboxed(team, ["watch", "--as", "bob"], { env: { CLAUDE_CODE_SESSION_ID: session, CLAUDE_PID: pid } });
  const first = launch("one", "4001");
  expect(await listening(team, "bob")).toBe("one.4001");
  expectError(await launch("two", "4002").done, 3, "one.4001");
  expectError(await launch("one", "4002").done, 3, "one.4001");
  expectError(await team.belay(["watch", "--as", "bob", "--owner", "none"]), 3, "one.4001");
  const second = launch("one", "4001");
  expect((await first.done).code).toBe(0);
  await team.send("ana", "bob", "through the wall");
  expect((await second.waitForLines(1))[0]).toContain("through the wall");
  expect((await exits(team))[0]).toMatchObject({ cause: "superseded", instance: "one.4001", sandboxed: true });
});

test("two sandboxes whose pids are alike are not one instance, and neither needs the private store", async () => {
  await using team = await startTeam(["ana"]);
  sandboxed(team, ["watch", "--as", "bob"]);
  expect(await listening(team, "bob")).toBe("shell.1");
  expectError(await sandboxed(team, ["watch", "--as", "bob"]).done, 3, "shell.1");
  expect(existsSync(`${team.state}/private.db`)).toBe(false);
});

test("in a sandbox, a host with no session id is refused and consumes nothing", async () => {
  await using team = await startTeam(["ana", "bob"]);
  await team.send("ana", "bob", "kept");
  expectError(await sandboxed(team, ["watch", "--as", "bob", "--host", "grok"]).done, 3, "--session");
  expect(await team.inbox("bob")).toEqual(["kept"]);
});

test("tasks are given, taken and done from a sandbox, with their evidence", async () => {
  await using team = await startTeam(["ana"]);
  await team.shell("git init -qb work . && touch new && belay hub join dev --as bob");
  const run = async (name: string, ...args: string[]) =>
    (await sandboxed(team, ["task", ...args, "--as", name, "--json"]).done).json[0];
  const { id } = await run("ana", "add", "dev", "work");
  expect(await run("bob", "take")).toMatchObject({ id, owner: "bob" });
  expect((await run("bob", "done", id, "ok")).evidence).toEqual({ commit: null, branch: "work", uncommitted: 1 });
});

test("a read-only state folder gives one error that names the host setting", async () => {
  await using team = await startTeam(["bob"]);
  expectError(await sandboxed(team, ["watch", "--as", "bob"], { mail: false }).done, 1, "writable_roots");
});

test("a sandbox with its grant is told what it may not do, and one with another HOME which store it opened", async () => {
  await using team = await startTeam(["lead"]);
  await team.ok(["setup", "claude"]);
  for (const words of ["pane peek lead", "pane start ana --host claude", "setup codex"]) {
    const refused = await sandboxed(team, words.split(" ")).done;
    expectError(refused, 1, "but for its mail folder", "run the command outside");
    expect(refused.stderr).not.toContain("writable_roots");
  }
  const env = { HOME: `${team.root}/other` };
  const elsewhere = await sandboxed(team, ["send", "lead", "x", "--as", "ana"], { env }).done;
  expectError(elsewhere, 2, "nobody is named", `${env.HOME}/.local/state/belay was opened`, "BELAY_HOME");
});

test("reap in a sandbox says that it cannot see, and ends nothing", async () => {
  await using team = await startTeam();
  const script = `${idler(team, "watch.sh")} abc ${team.project} grok-build >/dev/null 2>&1 &
    until grep -qa grok-build /proc/$!/cmdline && ! grep -qa until /proc/$!/cmdline; do sleep 0.01; done
    belay reap; code=$?; kill -0 $! && exit $code`;
  expectError(await team.spawn([...unshare, "bash", "-c", script]).done, 3, "cannot see", "sandbox");
  expectError(await team.spawn([...unshare, ...team.command, "reap", "--dry-run"]).done, 3, "cannot see");
});

test("reap does not believe a /proc that describes another PID namespace", async () => {
  await using team = await startTeam();
  const box = await Container.start(team);
  const orphan = await stoppedOrphan(box, "bob");
  expectError(await box.spawn(["unshare", "--pid", "--fork", "setsid", ...team.command, "reap"]).done, 3, "hidden");
  expect(box.state(orphan)).toBe("T");
});

test("a watcher of another PID namespace is unknown, not dead", async () => {
  await using team = await startTeam();
  const [one, two] = [await Container.start(team), await Container.start(team)];
  const orphan = await stoppedOrphan(one, "bob");
  expect(await two.reap()).toMatchObject([{ pid: orphan, action: "kept", reason: "it cannot be seen from here" }]);
  expect(one.state(orphan)).toBe("T");
  expect(await one.reap()).toMatchObject([{ pid: orphan, action: "reaped" }]);
});

/** Belay as another user, who may read any file but may neither see nor signal root's processes. */
const asNobody = (team: Team, args: string[]) => [
  ...["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"],
  ...["--inh-caps=+dac_override", "--ambient-caps=+dac_override", ...team.command, ...args],
];

test.skipIf(!isRoot)(
  "an owner that is hidden and gives EPERM is not dead, and reap says that it cannot see",
  async () => {
    await using team = await startTeam(["ana"]);
    const box = await Container.start(team);
    await box.shell(`mount -o remount,hidepid=2 /proc; chown -R 65534 ${team.root}`);
    const owner = await box.detach(["sleep", "600"]);
    const watcher = box.spawn(asNobody(team, ["watch", "--as", "bob", "--owner", String(owner)]));
    expect(await listening(team, "bob")).toBe(`shell.${owner}`);
    expectError(await box.spawn(asNobody(team, ["reap"])).done, 3, "cannot see", "hides");
    expectError(await box.spawn(asNobody(team, ["watch", "--as", "cy", "--host", "grok"])).done, 3, "cannot look");
    await team.send("ana", "bob", "still bound");
    await watcher.waitForLines(1);
    await box.kill(owner);
    expect((await watcher.done).code).toBe(0);
  },
);

test.skipIf(!isRoot)("another user's orphan is kept, even by root", async () => {
  await using team = await startTeam();
  const box = await Container.start(team);
  const nobody = asNobody(team, []).slice(0, -team.command.length);
  const pid = await box.detach([
    ...nobody,
    "bash",
    idler(team, "watch.sh", "echo >up"),
    "abc",
    team.project,
    "grok-build",
  ]);
  await box.shell("until [ -e up ]; do sleep 0.01; done");
  expect(await box.reap()).toMatchObject([{ pid, action: "kept", reason: expect.stringContaining("another user") }]);
  expect(box.isRunning(pid)).toBe(true);
});
