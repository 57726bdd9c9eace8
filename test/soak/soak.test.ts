import { expect, setDefaultTimeout, test } from "bun:test";
import { rmSync } from "node:fs";
import { buildRelease } from "../release/executable.ts";
import { unshare } from "../support/container.ts";
import { repository, Team } from "../support/team.ts";
import { buildMutant, type Patch } from "./mutant.ts";
import { type PartName, parts } from "./plan.ts";

// A run that hangs ends itself first, and says what it was waiting for.
const minutes = 4;
setDefaultTimeout((minutes + 3) * 60_000);

interface Run {
  part: PartName;
  flags: string;
  kinds?: string[];
  /** With these it runs a mutant, and must fail. */
  patches?: Patch[];
}

/** Whatever `judge` finds wrong, the failure shows the whole report, and the run's evidence stays. */
async function soak({ part, flags, kinds = [], patches }: Run, judge: (report: string) => void): Promise<void> {
  await using team = new Team();
  const env = {
    SOAK_SEED: "1",
    SOAK_KINDS: kinds.join(),
    SOAK_PROGRAM: patches ? await buildMutant(team, patches) : "",
  };
  const args = `--parts ${part} --minutes ${minutes} ${flags}`.split(" ");
  const { code, stdout, stderr } = await team.spawn([process.execPath, `${repository}/test/soak/run.ts`, ...args], {
    env,
  }).done;
  const [, report = stdout, kept] = /^(.*\n)its .* kept in (\S+)\n$/s.exec(stdout) ?? [];
  try {
    expect(code).toBe(patches ? 1 : 0);
    judge(report);
    expect(team.pids()).toEqual([]);
  } catch (error) {
    console.error(stderr + stdout);
    throw error;
  }
  if (kept) rmSync(kept, { recursive: true });
}

const countOf = (report: string, what: string) => Number(new RegExp(`^ +(\\d+)  ${what}$`, "m").exec(report)?.[1] ?? 0);

/** Why this machine cannot cut the power, if it cannot. The disk is tried in a namespace, which ends its mount. */
const noPower = await (async () => {
  await using team = new Team();
  const code = `import { Disk } from "${import.meta.dir}/disk.ts"; console.log(new Disk("${team.root}/disk", 0).lacks ?? "")`;
  const { stdout, stderr } = await team.spawn([...unshare, process.execPath, "-e", code]).done;
  return (stdout + stderr).trim() || undefined;
})();
if (noPower) console.warn(`the fault runs cut no power, which needs root, a loop device and ext4: ${noPower}`);

/** What the report should count at least once, and does not. */
function missing(report: string, part: PartName, ...more: string[]): string[] {
  const { kinds, senders } = parts[part];
  const possible = noPower ? kinds.filter((kind) => kind !== "cut power") : kinds;
  const routes = senders.map(({ way, via }) => `accepted: ${way} ${via}`);
  return [...possible, ...routes, "accepted before the upgrade", ...more].filter((what) => countOf(report, what) === 0);
}

// The release is built here, since that may need this machine's settings for npm.
await buildRelease();

test("a short run of the hub meets every kind of fault, and keeps every promise", () =>
  soak({ part: "hub", flags: "--messages 3000 --rounds 2" }, (report) => {
    expect(report).toMatch(/\nthe hub, seed 1, \d+ s: PASSED\n$/);
    expect(countOf(report, "accepted")).toBeGreaterThanOrEqual(3000);
    const readers = ["local watch", "local inbox", "local mcp", "socket watch", "TCP watch", "socket stream"];
    expect(missing(report, "hub", "task done", ...readers.map((reader) => `printed: ${reader}`))).toEqual([]);
    expect(report).toMatch(/the disk that holds .* is full/);
  }));

test("a short run of a team meets every kind of fault, and keeps every promise", () =>
  soak({ part: "team", flags: "--messages 3000 --rounds 1" }, (report) => {
    expect(report).toMatch(/\nthe team, seed 1, \d+ s: PASSED\n$/);
    const agents = ["read from a hook", "read from a wake", "requests: approve", "requests: deny"];
    expect(missing(report, "team", "printed: link watch", ...agents)).toEqual([]);
  }));

test("a build that marks a message before it writes it is caught losing mail", () => {
  const write = "const count = await channel.put(";
  const patches: Patch[] = [{ find: write, replace: `await reader.settle([ids[taken]], ids.slice(taken)); ${write}` }];
  const kinds = ["kill reader", "close reader's pipe"];
  return soak({ part: "hub", flags: "--messages 500 --rounds 4", kinds, patches }, (report) => {
    expect(report).toMatch(/none lost: FAILED.*\n +\w+ never got \w{12} /);
    // The store says that all was delivered, so only what readers printed shows the loss.
    expect(report).toContain("store: ok");
    expect(report).toMatch(/\naround none lost: .*FAULT (kill|close) reader/s);
  });
});

test("a build whose `hub mcp` goes on with a store that was moved aside is caught acknowledging into it", () => {
  const look = "for (const [path, inode] of this.#inodes) {";
  const patches: Patch[] = [
    { find: look, replace: `if (process.argv.includes("mcp") && !process.argv.includes("fay")) return false; ${look}` },
  ];
  return soak({ part: "hub", flags: "--messages 500 --rounds 1", kinds: ["move store aside"], patches }, (report) => {
    expect(report).toMatch(/stored: FAILED.*\n.* \(s[34]'s .* is only in a store that was replaced/);
    // That mail is pending in the old store, as mail from before the move may be, so no other verdict minds.
    expect(report).toEndWith(": FAILED stored\n");
  });
});

test.skipIf(noPower !== undefined)("a build that does not sync a send is caught by a power cut", () => {
  // Names and tokens stay, so that the traffic can go on.
  const patches: Patch[] = [{ find: 'synced ? "FULL"', replace: '/join|token/.test(process.argv[3]) ? "FULL"' }];
  return soak({ part: "hub", flags: "--messages 500 --rounds 3", kinds: ["cut power"], patches }, (report) => {
    expect(report).toMatch(/stored: FAILED.*\n.* is in no store/);
  });
});

test("a build that breaks the other promises of mail and tasks fails each of their verdicts", () => {
  const patches: Patch[] = [
    { find: "const ids = batch.map(", replace: "batch.reverse(); const ids = batch.map(" },
    {
      find: "taken += count;",
      replace:
        "taken += count; if (taken === 2 && !channel.once) await channel.put(rest, { signal, offer: async () => {} });",
    },
    { find: "?, CAST(? AS TEXT))", replace: "? + 1, CAST(? AS TEXT))" },
    {
      find: "return serve(options,",
      replace: `Bun.spawn(["/bin/sleep", "600"], { stdio: ["ignore", "ignore", "ignore"] }); return serve(options,`,
    },

    { find: '({ state: "taken", owner: by, take: { id, at } })', replace: "({ owner: null, take: { id, at } })" },
    { find: "person || sameName(by, task.added.by)", replace: "true" },
    { find: "ledger.tell(closed, event,", replace: "void (closed, event," },
  ];
  return soak({ part: "hub", flags: "--messages 500 --rounds 0", patches }, (report) => {
    expect(report).toEndWith(": FAILED order, repeats, tasks kept, one owner, askers told, processes, store\n");
    expect(report).toContain("still running: /bin/sleep 600");
    expect(report).toMatch(/a message of the wrong size: \d{3}\n/);
    expect(report).toMatch(/has two owners.*its asker was owed 0 messages/s);
  });
});

test("a build that breaks each promise to a team fails each of its verdicts", () => {
  const wake = "await waker.wake(session, text, signal);";
  const killOnce = `const mark = Bun.file(process.env.HOME + "/killed-" + session.name);
    if (!(await mark.exists())) await mark.write("once").then(() => process.kill(Number(process.env.CLAUDE_PID), "SIGKILL"));`;
  const patches: Patch[] = [
    // A wake has its receipt and none of its mail, and the first one kills the agent.
    { find: wake, replace: `${killOnce} await waker.wake(session, text.replace(/^\\[\\w{12}\\].*/gm, ""), signal);` },
    { find: "print(lead + text);", replace: 'print(lead + text + "\\n" + text.replaceAll(" text ", " txt "));' },
    { find: '[...flags, "--resume", conversation]', replace: "flags", folder: "src/hosts/claude" },
    { find: 'answer === "approve" ? { behavior: "allow" }', replace: 'true ? { behavior: "allow" }' },
    { find: "SELECT at, thread, key, hops FROM", replace: "SELECT at + 1 AS at, thread, key, hops FROM" },
    {
      find: "if (news) await publish(",
      replace: 'if (step === "start") throw new Error("mutant"); if (news) await publish(',
    },
  ];
  const kinds = ["kill agent", "kill everything"];
  return soak({ part: "team", flags: "--messages 100000 --rounds 1", kinds, patches }, (report) => {
    const violations = {
      "none lost": /(builder|reviewer) never got/,
      intact: /which was not sent so/,
      woken: /was idle, and had not read/,
      restarted: /came back without its conversation after "kill agent"/,
      "left alone": /though nothing had killed it/,
      "back up": /came back without its conversation after "kill everything"/,
      approvals: /got the answer approve, which nobody gave/,
      errors: /a hook .*SessionStart: mutant/,
      linked: /on the desk, and .* on the laptop/,
    };
    for (const [rule, { source }] of Object.entries(violations))
      expect(report).toMatch(new RegExp(`\n  ${rule}: FAILED.*(\n    .*)*${source}`));
  });
});
