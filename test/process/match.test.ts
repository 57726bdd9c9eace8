import { expect, test } from "bun:test";
import fc from "fast-check";
import { type Command, invocation, matchArgv, mightRun, type Pattern } from "../../src/process/match.ts";
import { readTable } from "../../src/process/table.ts";

const belayWatch: Pattern = { program: ["belay", "src/main.ts"], args: ["watch"] };
const agmsg: Pattern = { program: "watch.sh", args: [/./, /./, "grok-build"], only: true };
const gemini: Pattern = { program: "gemini" };
const runs = { seed: 3, numRuns: 2000 };

/** An array that throws on any read past its ends, as an unset parameter does under `set -u`. */
function strict<Item>(items: readonly Item[]): readonly Item[] {
  return new Proxy(Object.freeze([...items]), {
    get(target, key) {
      if (typeof key === "string" && /^-?\d+$/.test(key) && !(key in target)) throw new RangeError(`read of [${key}]`);
      return Reflect.get(target, key);
    },
  });
}

test.each<[string[], Pattern, string[]]>([
  [["belay", "watch"], belayWatch, ["watch"]],
  [["/opt/my tools/belay", "watch", "--as", ""], belayWatch, ["watch", "--as", ""]],
  [["deno", "run", "-A", "--config", "deno.json", "/a b/src/main.ts", "watch"], belayWatch, ["watch"]],
  [["bun", "--no-env-file", "--config=/dev/null", "src/main.ts", "watch"], belayWatch, ["watch"]],
  [["node", "gemini"], gemini, []],
  [["/usr/bin/node", "--max-old-space-size=8192", "-r", "x.js", "/bin/gemini", "-p", "hi"], gemini, ["-p", "hi"]],
  [["python3.12", "-u", "-m", "hermes_cli.main", "chat"], { program: "hermes_cli.main" }, ["chat"]],
  [["bash", "watch.sh", "s", "/my project", "grok-build"], agmsg, ["s", "/my project", "grok-build"]],
  [["/bin/bash", "-euo", "pipefail", "--", "./watch.sh", "s", "/p", "grok-build"], agmsg, ["s", "/p", "grok-build"]],
])("%j matches", (argv, pattern, args) => {
  expect(matchArgv(strict(argv), pattern)).toMatchObject({ matched: true, args });
});

test.each<[(string | undefined | null)[], Pattern, string]>([
  [[], belayWatch, "empty"],
  [[""], belayWatch, "empty"],
  [["belay"], belayWatch, "too few"],
  [["belay", undefined], belayWatch, "unset"],
  [[null, "watch"], belayWatch, "unset"],
  [["belay", "send", "watch"], belayWatch, "differs"],
  [["notbelay", "watch"], belayWatch, "another program"],
  [["/belay/other", "watch"], belayWatch, "another program"],
  [["sh", "-c", "belay watch"], belayWatch, "no script"],
  [["bash", "-lc", "belay", "watch"], belayWatch, "no script"],
  [["bash", "-n", "watch.sh", "s", "/p", "grok-build"], agmsg, "no script"],
  [["bash", "-s", "watch.sh", "s", "/p", "grok-build"], agmsg, "no script"],
  [["bash", "--rcfile", "watch.sh", "s", "/p", "grok-build"], agmsg, "another program"],
  [["grep", "belay", "watch"], belayWatch, "another program"],
  [["vim", "watch.sh", "s", "/p", "grok-build"], agmsg, "another program"],
  [["claude", "-p", "run belay watch"], belayWatch, "another program"],
  [["deno", "fmt", "src/main.ts", "watch"], belayWatch, "another program"],
  [["node", "-e", "gemini"], gemini, "no script"],
  [["node", "--require", "gemini", "app.js"], gemini, "another program"],
  [["node", "--brand-new", "gemini"], gemini, "unknown option"],
  [["node", "--require"], gemini, "no script"],
  [["node", ""], gemini, "empty"],
  [["bash", "watch.sh", "", "/p", "grok-build"], agmsg, "empty"],
  [["bash", "watch.sh", "s", "/p", "grok-build", "x"], agmsg, "too many"],
  [["belay", ""], { program: "belay", args: [""] }, "unset or empty"],
  [["belay", "watch"], { program: "belay", args: [undefined] }, "unset or empty"],
  [["belay/"], { program: "" }, "another program"],
  [["belay"], { program: undefined }, "another program"],
])("%j does not match, and says why", (argv, pattern, reason) => {
  expect(matchArgv(strict(argv), pattern)).toEqual({ matched: false, reason: expect.stringContaining(reason) });
});

test.each<[Command]>([[undefined], [null], [{ argv: [] }]])("%j is no command", (command) => {
  expect(matchArgv(command, gemini).matched).toBe(false);
});

test("a global pattern gives the same answer twice", () => {
  const pattern = { program: /gemini/g };
  expect([1, 2].map(() => matchArgv(["gemini"], pattern).matched)).toEqual([true, true]);
});

test("a program behind an unknown option of its interpreter is no match, but might be running", () => {
  const hidden = ["node", "--unheard-of", "/usr/bin/gemini"];
  expect([matchArgv(hidden, gemini).matched, mightRun(hidden, invocation(hidden), gemini)]).toEqual([false, true]);
  expect(mightRun(["vim", "gemini"], invocation(["vim", "gemini"]), gemini)).toBe(false);
});

const vocabulary = "belay watch watch.sh grok-build gemini node bash deno bun python3 run -c -e -m -r -o -A -- - /p";
const word = fc.oneof({ weight: 4, arbitrary: fc.constantFrom("", ...vocabulary.split(" ")) }, fc.string());

test("no argv makes it throw: a match is a tail of the argv, and a mismatch has a reason", () => {
  const argvs = fc.array(fc.oneof({ weight: 20, arbitrary: word }, fc.constantFrom(undefined, null)), { maxLength: 7 });
  fc.assert(
    fc.property(argvs, fc.constantFrom(belayWatch, agmsg, gemini), (argv, pattern) => {
      const result = matchArgv({ argv: strict(argv) }, { ...pattern, args: strict(pattern.args ?? []) });
      if (result.matched) expect(argv.slice(-result.args.length - 1)).toEqual([result.program, ...result.args]);
      else expect(result.reason).not.toBe("");
    }),
    runs,
  );
});

test("a watcher matches in any folder, and never once another program or a shell string holds it", () => {
  const field = fc.string({ minLength: 1 });
  const holders = fc.constantFrom(["grep"], ["vim"], ["sh", "-c"], ["bash", "other.sh"], ["node", "gemini", "-p"]);
  fc.assert(
    fc.property(fc.string(), field, field, holders, (folder, session, project, holder) => {
      const argv = [`/${folder}/watch.sh`, session, project, "grok-build"];
      expect(matchArgv(strict(["bash", ...argv]), agmsg).matched).toBe(true);
      expect(matchArgv(strict([...holder, ...argv]), agmsg).matched).toBe(false);
      expect(matchArgv(strict([...holder, argv.join(" ")]), agmsg).matched).toBe(false);
      for (let end = 0; end < argv.length; end++)
        expect(matchArgv(strict(argv.slice(0, end)), agmsg).matched).toBe(false);
    }),
    runs,
  );
});

test("every line of the real process table gets an answer, and this test runner is found in it", () => {
  const runner = { program: "test" };
  const results = readTable().processes.map(({ pid, argv }) => ({ pid, argv, ...matchArgv(strict(argv), runner) }));
  expect(results.find(({ pid }) => pid === process.pid)?.matched).toBe(true);
  expect(results.filter(({ argv, matched }) => matched && !argv.some((word) => word.endsWith("test")))).toEqual([]);
});
