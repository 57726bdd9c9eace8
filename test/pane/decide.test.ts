import { expect, test } from "bun:test";
import fc from "fast-check";
import { hosts } from "../../src/hosts/hosts.ts";
import { splitArgs } from "../../src/pane/agents/split-args.ts";
import { decide, type Evidence, type Running } from "../../src/pane/decide.ts";
import { advance } from "../../src/pane/progress.ts";
import { atEmptyShellPrompt, ending } from "../../src/pane/screen/ending.ts";
import { resetTime } from "../../src/pane/screen/reset-time.ts";

const patience = { intervalMs: 120_000, stuckCycles: 2 };
const maybe = <const T>(...values: T[]) => fc.constantFrom<T | undefined>(undefined, ...values);

const running: fc.Arbitrary<Running> = fc
  .record({
    is: fc.constant("running" as const),
    reading: fc.record({
      state: fc.constantFrom("idle", "working", "waiting", "limited", "failed", "unknown"),
      prompt: maybe("empty", "draft"),
    }),
    hostSays: maybe("idle", "working", "waiting"),
    hooksSay: maybe("working", "waiting"),
    trouble: fc.constantFrom(undefined, { state: "limited", reason: "a limit" }, { state: "failed", reason: "a 401" }),
    toolRunning: fc.boolean(),
    suspended: fc.boolean(),
    frozen: fc.nat(8),
    quiet: fc.nat(40),
    mail: fc.constantFrom(undefined, "new", "woken", { held: "it may not be woken" }),
    limit: fc.option(fc.record({ isUp: fc.boolean(), outlasted: fc.boolean() }), { nil: undefined }),
    owedNotice: fc.boolean(),
  })
  .map((content) => ({ ...content, quiet: Math.max(content.quiet, content.frozen) }));

const evidence = fc.record({
  content: running,
  refusal: maybe("not allowed"),
  inUse: maybe("someone is typing"),
  restartAgesMs: fc.array(fc.nat(7_200_000), { maxLength: 3 }),
});

test("whatever the evidence, nothing is killed or typed on a guess", () => {
  const actions = new Set<string>();
  const property = fc.property(evidence, (given) => {
    const { action, reason } = decide(given, patience);
    const { content } = given;
    expect(reason).not.toBe("");
    if (!action) return;
    actions.add(action);
    expect([given.refusal, given.inUse, content.suspended]).toEqual([undefined, undefined, false]);
    expect([content.reading.state, content.hostSays]).not.toContain("waiting");
    expect(content.reading.state).not.toBe("unknown");
    if (action !== "restart") return void expect(content.reading.prompt).toBe("empty");
    expect([
      content.toolRunning,
      content.reading.state === "limited",
      content.reading.prompt === "draft",
    ]).not.toContain(true);
    expect(content.frozen >= 2 || content.quiet >= 6).toBe(true);
  });
  fc.assert(property, { seed: 5, numRuns: 20_000 });
  expect([...actions].sort()).toEqual(["go-on", "notice", "restart", "wake"]);
});

test("restarts back off, escalate at three in an hour, and are allowed again after it", () => {
  const content: Evidence["content"] = { is: "gone", ending: { how: "crash", why: "it died" } };
  const after = (...minutes: number[]) => {
    const { action, status } = decide({ content, restartAgesMs: minutes.map((age) => age * 60_000) }, patience);
    return action ?? status;
  };
  expect([after(), after(1), after(2), after(9, 3), after(9, 4)]).toEqual([
    "restart",
    "DEAD",
    "restart",
    "DEAD",
    "restart",
  ]);
  expect([after(59, 30, 20), after(61, 30, 20)]).toEqual(["ESCALATED", "restart"]);
});

test("a check counts once the interval has passed while awake, and a sleep starts the count again", () => {
  const sample = { hash: "a", maskedHash: "a", pulse: "" };
  const counts = (...moments: [at: number, awake: number][]) => {
    let progress = advance(undefined, sample, { at: 0, awakeMs: 0 }, 120_000);
    return moments.map(([at, awake]) => {
      progress = advance(progress, sample, { at: at * 1000, awakeMs: awake * 1000 }, 120_000);
      return progress.frozen;
    });
  };
  expect(counts([1, 1], [60, 60], [119, 119], [130, 130], [9000, 9000])).toEqual([0, 0, 1, 1, 2]);
  expect(counts([120, 120], [30_000, 240], [30_120, 360])).toEqual([1, 0, 1]);
});

test.each([
  ["resets 9pm (America/New_York)", "2026-03-08T02:00:00.000Z"],
  ["Your limit will reset at 7am (America/New_York).", "2026-03-08T11:00:00.000Z"],
  ["resets May 5 at 4:50am (Europe/Rome)", "2026-05-05T02:50:00.000Z"],
  ["try again at Jan 5th, 2027 12:20 AM (UTC)", "2027-01-05T00:20:00.000Z"],
  ["try again in 2 hours 5 minutes.", "2026-03-07T17:05:00.000Z"],
  ["resets 9pm (Nowhere/Town)", undefined],
  ["retrying in 19s · attempt 1/10", undefined],
  ["resets 3 counters", undefined],
])("%j states the moment %s", (text, wanted) => {
  const at = resetTime(text, Date.parse("2026-03-07T15:00:00Z"));
  expect(at === undefined ? at : new Date(at).toISOString()).toBe(wanted);
});

test.each([
  ["claude", "--add-dir a b --verbose task --model x -c", "--add-dir a b --verbose --model x"],
  ["claude", "--resume --new-flag value --model=x task -- --more", "--new-flag value --model=x"],
  ["codex", "--no-daemon resume --last -c a=b task", "--no-daemon -c a=b"],
  ["gemini", "-y -i task -r latest", "-y"],
  ["opencode", "folder --prompt=task -s ses_1 --port 0", "--port 0"],
] as const)("of %s %s, a restart keeps %s", (host, args, flags) => {
  expect(splitArgs(args.split(" "), hosts[host].screen.grammar).flags.join(" ")).toBe(flags);
});

test.each([
  ["ana@box:~/app$ ", false, true],
  ["❯ ", false, true],
  ["➜  app git:(main) ✗ ", false, true],
  ["my prompt :) ", true, true],
  ["my prompt :) ", false, false],
  ["$ rm -rf ", true, false],
  ["$ echo > ", true, false],
  ["", true, false],
])("behind %j (untouched: %p) the shell's prompt is empty: %p", (line, untouched, empty) => {
  expect(atEmptyShellPrompt({ lines: [line.trimEnd()], cursor: { x: line.length, y: 0 } }, untouched)).toBe(empty);
});

test.each([
  ["a line whose start the cursor has gone back to", ["$ rm -rf build"], false, false],
  ["what a dead agent had drawn there", ["$ for shortcuts"], true, true],
  ["the second line of a command", ["$ cat <<END", ">"], true, false],
  ["the second line of a command, whose first has scrolled away", [">"], false, false],
])("the shell's prompt before %s", (_, lines, untouched, empty) => {
  expect(atEmptyShellPrompt({ lines, cursor: { x: 2, y: lines.length - 1 } }, untouched)).toBe(empty);
});

test("an error that a person's later command may have printed shows no crash", () => {
  const pane = {
    lines: ["$ npm test", "Error: 2 failed", "$"],
    cursor: { x: 2, y: 2 },
    exit: undefined,
    alternateScreen: false,
  };
  const how = (untouched: boolean) => ending({ pane, status: "wrapper", untouched, midTurn: false }).how;
  expect([how(false), how(true)]).toEqual(["unknown", "crash"]);
});
