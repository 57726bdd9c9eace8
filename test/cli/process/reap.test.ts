import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { Container } from "../../support/container.ts";
import { expectError } from "../../support/expect.ts";
import { onDarwin, startTeam } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";
import { boundWatcher, exits, idler, stoppedOrphan } from "./support.ts";

const containing = expect.stringContaining;

test("a stopped orphan is ended and a healthy watcher is not; a dry run only says so", async () => {
  await using team = await startTeam(["ana"]);
  const box = await Container.start(team);
  const healthy = await boundWatcher(box, "cy");
  const paused = await boundWatcher(box, "dee");
  await box.stop(paused.pid);
  const orphan = await stoppedOrphan(box, "bob");
  await team.send("ana", "bob", "for the next session");
  const kept = [healthy, paused].map(({ pid }) => ({ pid, action: "kept", reason: containing("is running") }));
  const exited = { pid: orphan, name: "bob", reason: containing("has exited") };
  expect(await box.reap("--dry-run")).toMatchObject([...kept, { ...exited, action: "would-reap" }]);
  expectError(await box.spawn([...team.command, "reap", "--dry-rn"]).done, 2, "--dry-run");
  expect(box.state(orphan)).toBe("T");
  expect(await box.reap()).toMatchObject([...kept, { ...exited, action: "reaped" }]);
  expect([healthy.pid, paused.pid, orphan].map((pid) => box.isRunning(pid))).toEqual([true, true, false]);
  expect(await team.inbox("bob")).toEqual(["for the next session"]);
  expect(await exits(box)).toMatchObject([{ name: "bob", cause: "reaped" }]);
  expect(await box.reap()).toMatchObject(kept);
});

test("with nothing to do, reap succeeds and makes no state", async () => {
  await using team = await startTeam();
  const box = await Container.start(team);
  expect(await box.reap()).toEqual([]);
  expect(existsSync(team.state)).toBe(false);
});

test("another state folder's orphan is left alone", async () => {
  await using team = await startTeam();
  const box = await Container.start(team);
  const orphan = await stoppedOrphan(box, "bob");
  expect(await box.shell(`BELAY_HOME=${team.root}/other belay reap --json`)).toBe("");
  expect(box.state(orphan)).toBe("T");
});

test("a recorded pid that now belongs to another program gets no signal", async () => {
  await using team = await startTeam();
  const box = await Container.start(team);
  const orphan = await stoppedOrphan(box, "bob");
  await box.kill(orphan);
  // There a start is in whole seconds, and no pid comes round again within one.
  if (onDarwin) await Bun.sleep(1000);
  const stranger = await box.detach(["sleep", "600"]);
  using db = new Database(`${team.state}/private.db`);
  const reuse = "UPDATE watchers SET process = ? || substr(process, instr(process, ':'))";
  expect(db.run(reuse, [String(stranger)]).changes).toBe(1);
  expect(await box.reap()).toEqual([]);
  expect(box.isRunning(stranger)).toBe(true);
});

test("a starting watcher reaps its own project's orphans, and one that holds its name, but no others", async () => {
  await using team = await startTeam();
  const box = await Container.start(team);
  const [far, named] = [`${team.project}-far`, `${team.project}-named`];
  for (const folder of [far, named]) mkdirSync(folder);
  const script = idler(team, "watch.sh");
  const others = [await stoppedOrphan(box, "far", { cwd: far }), await box.detach([script, "s", far, "grok-build"])];
  const own = [await stoppedOrphan(box, "bob", { cwd: named }), await stoppedOrphan(box, "near")];
  own.push(await box.detach([script, "s", team.project, "grok-build"]));
  await box.spawn([...team.command, "watch", "--as", "bob", "--timeout", "1ms", "--owner", "none"]).done;
  expect(own.filter((pid) => box.isRunning(pid))).toEqual(own);
  await boundWatcher(box, "bob");
  expect([...own, ...others].filter((pid) => box.isRunning(pid))).toEqual(others);
});

test("an agmsg watcher is ended only with a bare session id, and no grok above it or in its project", async () => {
  await using team = await startTeam();
  const box = await Container.start(team);
  const script = idler(team, "my skills/agmsg/watch.sh");
  const [left, busy] = [`${team.root}/left behind`, `${team.root}/left behind too`];
  mkdirSync(left);
  mkdirSync(`${busy}/src`, { recursive: true });
  symlinkSync(busy, `${team.root}/link`);
  await box.detach([idler(team, "grok")], { cwd: `${busy}/src` });
  const below = `"${script}" abc "${left}" grok-build & until [ "$(cat /proc/$!/comm)" = watch.sh ]; do :; done; echo $! >below`;
  await box.detach([idler(team, "parent/grok", below)]);
  const pids = {
    below: Number(await box.shell("until [ -s below ]; do sleep 0.01; done; cat below")),
    orphan: await box.detach(["bash", script, "abc", left, "grok-build"]),
    deleted: await box.detach([script, "abc", `${team.root}/gone`, "grok-build"]),
    inProject: await box.detach([script, "abc", `${busy}/`, "grok-build"]),
    linked: await box.detach([script, "abc", "../link", "grok-build"]),
    bound: await box.detach([script, "abc.4242", left, "grok-build"]),
    empty: await box.detach([script, "", left, "grok-build"]),
    short: await box.detach([script, left, "grok-build"]),
  };
  const otherHost = await box.detach([script, "abc", left, "claude-code"]);
  expect(await box.reap()).toMatchObject([
    { pid: pids.below, action: "kept", reason: containing("above it") },
    { pid: pids.orphan, action: "reaped" },
    { pid: pids.deleted, action: "reaped" },
    { pid: pids.inProject, action: "kept", reason: containing("in its project") },
    { pid: pids.linked, action: "kept", reason: containing("in its project") },
    { pid: pids.bound, action: "kept", reason: containing("names a pid") },
    { pid: pids.empty, action: "kept", reason: containing("empty") },
    { pid: pids.short, action: "kept", reason: containing("too few") },
  ]);
  expect([...Object.values(pids), otherHost].filter((pid) => !box.isRunning(pid))).toEqual([pids.orphan, pids.deleted]);
});

test("TERM comes first, then KILL, and the orphan's group is not touched", async () => {
  await using team = await startTeam();
  const box = await Container.start(team);
  const prelude = 'trap "echo TERM >>signals" TERM; sleep 600 & echo $! >child; while :; do wait; done';
  const pid = await box.detach(["setsid", idler(team, "watch.sh", prelude), "abc", team.project, "grok-build"]);
  const child = Number(await box.shell("until [ -s child ]; do sleep 0.01; done; cat child"));
  await waitFor("its child to run", () => box.argv(child)[0] === "sleep");
  expect(await box.reap()).toMatchObject([{ pid, action: "reaped" }]);
  expect(readFileSync(`${team.project}/signals`, "utf8")).toBe("TERM\n");
  expect([box.isRunning(pid), box.isRunning(child)]).toEqual([false, true]);
});

test("an orphan that is reap's own ancestor is kept", async () => {
  await using team = await startTeam();
  const box = await Container.start(team);
  const script = team.write("watch.sh", "belay reap --json; exit");
  const { code, json } = await box.spawn(["bash", script, "abc", team.project, "grok-build"]).done;
  expect({ code, json }).toMatchObject({ code: 0, json: [{ action: "kept", reason: containing("ancestor") }] });
});
