import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { ancestry, walkUp } from "../../src/process/ancestry.ts";
import { formatIdentity, type Identity, identify, liveness, parseIdentity } from "../../src/process/identity.ts";
import { readCwd, readEnviron, readProcess, readStatus, readUid } from "../../src/process/read.ts";
import { readTable } from "../../src/process/table.ts";
import { protection, terminate } from "../../src/process/terminate.ts";
import { isRunning } from "../support/running.ts";
import { Team } from "../support/team.ts";
import { waitFor } from "../support/wait.ts";

async function idle(team: Team, prelude = ":") {
  const child = team.spawn(["bash", "-c", `${prelude}; echo up; read -r _`], { input: null });
  await child.waitForLines(1);
  return { child, identity: identify(child.pid) as Identity };
}

test("an identity is its pid, start, boot and namespace", async () => {
  await using team = new Team();
  const { child, identity } = await idle(team);
  expect(parseIdentity(formatIdentity(identity))).toEqual(identity);
  expect(liveness(formatIdentity(identity))).toBe("alive");
  expect(liveness({ ...identity, start: identity.start - 1 })).toBe("dead");
  expect(liveness({ ...identity, boot: "earlier" })).toBe("dead");
  expect(liveness({ ...identity, namespace: "1-1" })).toBe("unknown");
  child.kill();
  await child.done;
  expect(liveness(identity)).toBe("dead");
  expect(liveness({ ...identity, namespace: "1-1" })).toBe("unknown");
});

test.each([[""], ["12"], ["0:1:a:b"], ["-1:1:a:b"], ["9999999999:1:a:b"], [null], [undefined]])(
  "%j is unknown",
  (text) => {
    expect(liveness(text)).toBe("unknown");
  },
);

test("a process is read exactly, whatever its name and arguments hold", async () => {
  await using team = new Team();
  const program = `${team.root}/a) Z 1 (b`;
  symlinkSync("/bin/bash", program);
  const argv = [program, "-c", "echo up; read -r _", "", "two words", "line\nbreak", "日本語", ""];
  const child = team.spawn(argv, { input: null, env: { ODD: "a=b\nc" } });
  await child.waitForLines(1);
  const { pid } = child;
  expect(readProcess(pid)).toMatchObject({ argv, ppid: process.pid, state: "running", pgid: pid, foregroundPgid: -1 });
  expect([readUid(pid), readCwd(pid)]).toEqual([process.getuid?.(), team.project]);
  expect(readEnviron(pid)?.get("ODD")).toBe("a=b\nc");
});

test("a terminal's foreground group is read", async () => {
  await using team = new Team();
  const child = team.spawn(["script", "-qc", "echo $$; read -r _", "/dev/null"], { input: null });
  const [pid] = await child.waitForLines(1);
  expect(readStatus(Number(pid))?.foregroundPgid).toBe(Number(pid));
});

test("ancestry and descendants agree", async () => {
  await using team = new Team();
  const child = team.spawn(["bash", "-c", "(sleep 600 & echo $BASHPID $!; wait) & wait"]);
  const [middle = 0, leaf = 0] = (await child.waitForLines(1))[0]?.split(" ").map(Number) ?? [];
  const pids = (processes: { pid: number }[]) => processes.map(({ pid }) => pid);
  const table = readTable();
  expect(pids(ancestry(leaf)).slice(0, 3)).toEqual([middle, child.pid, process.pid]);
  expect(pids(table.ancestors(leaf))).toEqual(pids(ancestry(leaf)));
  expect(pids(table.descendants(child.pid))).toEqual([middle, leaf]);
  expect(walkUp(2 ** 31 - 1).next()).toEqual({ done: true, value: false });
});

test("terminate uses TERM, wakes a stopped process for it, and KILLs one that ignores it", async () => {
  await using team = new Team();
  const [stopped, deaf] = [await idle(team, "trap 'exit 7' TERM"), await idle(team, "trap '' TERM")];
  stopped.child.kill("SIGSTOP");
  await waitFor("it to stop", () => readStatus(stopped.child.pid)?.state === "stopped");
  expect(await terminate(stopped.identity, { graceMs: 30_000 })).toEqual({ ended: true, signal: "SIGTERM" });
  expect((await stopped.child.done).code).toBe(7);
  expect(await terminate(deaf.identity, { graceMs: 50 })).toEqual({ ended: true, signal: "SIGKILL" });
});

test("terminate sends nothing to a pid with another identity, and this process is protected", async () => {
  await using team = new Team();
  const { child, identity } = await idle(team);
  expect(await terminate({ ...identity, start: identity.start - 1 })).toEqual({ ended: true, signal: null });
  expect(await terminate({ ...identity, namespace: "1-1" })).toMatchObject({ ended: false });
  expect(isRunning(child.pid)).toBe(true);
  expect(protection(identity)).toBeUndefined();
  expect(protection(identify(process.pid) as Identity)).toContain("this very process");
  expect(protection(identify(process.ppid) as Identity)).toContain("ancestor");
});
