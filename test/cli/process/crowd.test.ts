import { expect, test } from "bun:test";
import { Container } from "../../support/container.ts";
import { crowdSize, writeCrowd } from "../../support/crowd.ts";
import { startTeam } from "../../support/team.ts";
import { boundWatcher, idler } from "./support.ts";

test("among 1,000 processes with 200 look-alikes, every orphan is ended and no other", async () => {
  await using team = await startTeam();
  const box = await Container.start(team);
  const watchers = [];
  for (const name of ["a", "b", "c", "d"]) watchers.push(await boundWatcher(box, name));
  const crowd = (await box.shell(`bash ${writeCrowd(team.root)}`)).trim().split("\n");
  const pidsOf = (kind: string) =>
    crowd.filter((line) => line.startsWith(kind)).map((line) => Number(line.split(" ")[1]));
  expect(pidsOf("").filter((pid) => box.isRunning(pid))).toHaveLength(crowdSize.all);
  expect(pidsOf("look-alike")).toHaveLength(crowdSize.lookAlikes);
  const wedged = await box.detach([idler(team, "watch.sh", "trap '' TERM"), "abc", team.project, "grok-build"]);
  const orphans = [...pidsOf("orphan"), wedged];
  for (const { pid, owner } of watchers.slice(2)) {
    await box.stop(pid);
    await box.kill(owner);
    orphans.push(pid);
  }
  orphans.sort((a, b) => a - b);
  const before = box.pids();
  const having = async (wanted: string, ...flags: string[]) =>
    (await box.reap(...flags)).filter(({ action }) => action === wanted).map(({ pid }) => pid);
  expect(await having("would-reap", "--dry-run")).toEqual(orphans);
  expect(box.pids()).toEqual(before);
  expect(await having("reaped")).toEqual(orphans);
  expect(box.pids()).toEqual(before.filter((pid) => !orphans.includes(pid)));
});
