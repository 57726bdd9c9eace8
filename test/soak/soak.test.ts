import { expect, test } from "bun:test";
import { repository, Team } from "../support/team.ts";
import { faultKinds } from "./ledger.ts";
import { buildMutant } from "./mutant.ts";

function soak(team: Team, flags: string, env = {}) {
  return team.spawn([process.execPath, `${repository}/test/soak/run.ts`, ...flags.split(" ")], { env }).done;
}

const countOf = (report: string, what: string) => Number(new RegExp(`^ +(\\d+)  ${what}$`, "m").exec(report)?.[1]);

test("a short run meets every kind of fault, and keeps every promise", async () => {
  await using team = new Team();
  const { code, stdout, stderr } = await soak(team, "--messages 3000 --faults 39", { SOAK_SEED: "1" });
  expect(stderr + stdout).toMatch(/\nseed 1, \d+ s: PASSED\n$/);
  expect(code).toBe(0);
  expect(countOf(stdout, "accepted")).toBe(3000);
  for (const way of ["locally", "through the server"]) {
    expect(countOf(stdout, `accepted ${way}`)).toBe(1500);
    expect(countOf(stdout, `printed ${way}`)).toBeGreaterThan(400);
  }
  expect(countOf(stdout, "task done")).toBeGreaterThan(2);
  expect(faultKinds.filter((kind) => !(countOf(stdout, kind) > 0))).toEqual([]);
  expect(stdout).toMatch(/the disk that holds .* is full/);
  expect(team.pids()).toEqual([]);
});

test("a build that marks a message before it writes it is caught losing mail", async () => {
  await using team = new Team();
  const write = "const count = await channel.put(";
  const mutant = await buildMutant(team, [
    { find: write, replace: `await reader.settle([ids[taken]], ids.slice(taken)); ${write}` },
  ]);
  const { code, stdout } = await soak(team, `--seed 1 --messages 1500 --faults 26 --program ${mutant}`);
  expect(stdout).toMatch(/none lost: FAILED.*\n +\w+ never got \w{12} /);
  // The store says that all was delivered, so only what readers printed shows the loss.
  expect(stdout).toContain("store: ok");
  expect(code).toBe(1);
});

test("a build whose `hub mcp` goes on with a store that was moved aside is caught acknowledging into it", async () => {
  await using team = new Team();
  const look = "for (const [path, inode] of this.#inodes) {";
  const mutant = await buildMutant(team, [
    { find: look, replace: `if (process.argv.includes("mcp")) return false; ${look}` },
  ]);
  const flags = `--seed 1 --messages 500 --faults 1 --program ${mutant}`;
  const { code, stdout } = await soak(team, flags, { SOAK_KIND: "move store aside" });
  expect(stdout).toMatch(/stored: FAILED.*\n.* "s[34] .* is only in a store that was replaced/);
  // That mail is pending in the old store, as mail from before the move may be, so no other verdict minds.
  expect(stdout).toEndWith(": FAILED stored\n");
  expect(code).toBe(1);
});

test("a build that breaks the other promises fails each of their verdicts", async () => {
  await using team = new Team();
  const mutant = await buildMutant(team, [
    { find: "const ids = batch.map(", replace: "batch.reverse(); const ids = batch.map(" },
    {
      find: "taken += count;",
      replace: "taken += count; if (taken === 2) await channel.put(rest, { signal, offer: async () => {} });",
    },
    { find: "?, CAST(? AS TEXT))", replace: "? + 1, CAST(? AS TEXT))" },
    {
      find: "return serve(options,",
      replace: `Bun.spawn(["/bin/sleep", "600"], { stdio: ["ignore", "ignore", "ignore"] }); return serve(options,`,
    },
  ]);
  const { code, stdout } = await soak(team, `--seed 1 --messages 500 --faults 0 --program ${mutant}`);
  expect(stdout).toEndWith(": FAILED order, repeats, processes, store\n");
  expect(stdout).toContain("still running: /bin/sleep 600");
  expect(stdout).toMatch(/a message of the wrong size: 5\d\d\n/);
  expect(code).toBe(1);
  expect(team.pids()).toEqual([]);
});

test("a build that keeps no take and tells no asker fails each verdict on tasks", async () => {
  await using team = new Team();
  const mutant = await buildMutant(team, [
    { find: '({ state: "taken", owner: by, take: { id, at } })', replace: "({ owner: null, take: { id, at } })" },
    { find: "person || sameName(by, task.added.by)", replace: "true" },
    { find: "ledger.tell(closed, event,", replace: "void (closed, event," },
  ]);
  const { code, stdout } = await soak(team, `--seed 1 --messages 500 --faults 0 --program ${mutant}`);
  expect(stdout).toMatch(/has two owners.*its asker was owed 0 messages/s);
  expect(stdout).toEndWith(": FAILED tasks kept, one owner, askers told\n");
  expect(code).toBe(1);
});
