import { expect, test } from "bun:test";
import fc from "fast-check";
import { safeParse } from "valibot";
import belay from "../../commands/belay.ts";
import send from "../../commands/hub/send.ts";
import { type AnyCommand, type Args, commonArgs } from "../../src/cli/command.ts";
import { dispatch } from "../../src/cli/dispatch.ts";
import { parse } from "../../src/cli/parse.ts";
import { complete } from "../../src/completions/complete.ts";
import { UsageError } from "../../src/errors.ts";
import { Name } from "../../src/hub/names.ts";
import { Count, Duration } from "../../src/text/values.ts";
import { expectPrintable, orError, runs, textOf, tokenOf } from "./support/fuzz.ts";

const commands: { path: string[]; command: AnyCommand }[] = [];
let ran: { path: string[]; args: Record<string, unknown> } | undefined;

/** The real definitions, with a `run` that only says that it was reached. */
async function disarmed(command: AnyCommand, path: string[] = []): Promise<AnyCommand> {
  commands.push({ path, command });
  const subCommands: AnyCommand["subCommands"] = {};
  for (const [name, load] of Object.entries(command.subCommands ?? {})) {
    const inner = await disarmed((await load()).default, [...path, name]);
    subCommands[name] = async () => ({ default: inner });
  }
  const run = async ({ args }: { args: Record<string, unknown> }) => {
    ran = { path, args };
  };
  return { ...command, misused: undefined, run: command.run && run, subCommands: command.subCommands && subCommands };
}

const root = await disarmed(belay);
const flagsOf = (command: AnyCommand) =>
  Object.entries({ ...commonArgs, ...command.args } as Args).filter(([, { type }]) => type !== "positional");
const values = ["", "-", "--", "-5", "- item", "bob", "claude", "5", "10m", "none", "all", "turn", "a=b"];

test("any words either run a command or give a usage error of one short line, with a way on", async () => {
  const calls = fc.constantFrom(...commands).chain(({ path, command }) => {
    const flags = flagsOf(command).flatMap(([name]) => [`--${name}`, `--${name}=`, `--${name}=5`, `-${name}`]);
    const long = fc.constantFrom("x".repeat(5000), `--${"x".repeat(5000)}`);
    const word = fc.oneof({ weight: 20, arbitrary: tokenOf([...flags, ...values]) }, textOf(["--", "a", "="], 4), long);
    return fc.array(word, { maxLength: 6 }).map((words) => [...path, ...words]);
  });
  await fc.assert(
    fc.asyncProperty(calls, async (argv) => {
      fc.pre(!argv.some((word) => /^(help|--help|-h)$/.test(word)));
      ran = undefined;
      const error = await dispatch(root, argv).catch((error) => error);
      if (ran) return void expect(error).toBe(0);
      expect(error).toBeInstanceOf(UsageError);
      expect(error.hint).toMatch(/See: belay.* --help$/);
      expectPrintable(error.message + error.hint);
      expect(error.message.length).toBeLessThan(700);
    }),
    runs(2000),
  );
});

test("flags mean the same in any order, in either spelling, and on either side of the command's name", async () => {
  const leaves = commands.filter(({ command }) => command.run && !command.subCommands);
  const calls = fc.constantFrom(...leaves).chain((leaf) => {
    const flags = fc.shuffledSubarray(flagsOf(leaf.command));
    return fc.tuple(fc.constant(leaf), flags, fc.nat(2), fc.boolean());
  });
  const fitting = ({ schema }: { schema?: never }) =>
    ["5", "claude", "turn", "all", "session.idle", "nats://h", "idle", "agmsg"].find(
      (text) => !schema || safeParse(schema, text).success,
    );
  await fc.assert(
    fc.asyncProperty(calls, async ([{ path, command }, flags, place, joined]) => {
      const required = Object.values(command.args ?? {}).filter((arg) => arg.type === "positional" && arg.required);
      const positionals = required.map((arg) => fitting(arg as never) ?? "bash");
      const spell = (equals: boolean) => (flag: (typeof flags)[number]) => {
        const [name, arg] = [`--${flag[0]}`, flag[1]];
        if (arg.type === "boolean") return [name];
        return equals ? [`${name}=${fitting(arg as never)}`] : [name, String(fitting(arg as never))];
      };
      await dispatch(root, [...path, ...positionals, ...flags.flatMap(spell(true))]);
      const plain = ran;
      expect(plain?.path).toEqual(path);
      const [common, own] = [true, false].map((wanted) => flags.filter(([name]) => name in commonArgs === wanted));
      const named = path.toSpliced(place, 0, ...common.flatMap(spell(joined)));
      await dispatch(root, [...named, ...own.toReversed().flatMap(spell(joined)), ...positionals]);
      expect(ran).toEqual(plain);
    }),
    runs(500),
  );
});

test("a flag with a slip in it is never taken for anything else", () => {
  const slips = fc.tuple(fc.constantFrom(...commands), fc.nat(), fc.nat(), fc.constantFrom("", "x", "_", "Q"));
  fc.assert(
    fc.property(slips, ([{ command }, which, at, letter]) => {
      const names = flagsOf(command).map(([name]) => name);
      const name = names[which % names.length];
      const typed = [...name].with(1 + (at % (name.length - 1)), letter).join("");
      fc.pre(!names.includes(typed));
      expect(() => parse(command, [`--${typed}`, "bob"])).toThrow(`unknown flag --${typed}`);
    }),
    runs(500),
  );
});

test("text comes through exactly: any after --, and without it any that does not look like a flag", () => {
  fc.assert(
    fc.property(fc.array(textOf([...values, "--json", "--as", "-h", " "], 3)), (text) => {
      expect(parse(send, ["bob", "--", ...text]).values).toMatchObject({ text, json: false });
      const bare = orError(UsageError, () => parse(send, ["bob", ...text]).values.text);
      if (!text.some((word) => /^--?([a-z]|$)/i.test(word))) expect(bare).toEqual(text);
    }),
    runs(1000),
  );
});

test("a duration, a count or a name is read as what it says, or refused", () => {
  const units = { "": 1000, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(...Object.entries(units)), (count, [unit, ms]) => {
      expect(safeParse(Duration, ` ${count}${unit}\r\n`).output).toBe(count * ms);
      expect(safeParse(Count, `0${count + 1} `).output).toBe(count + 1);
    }),
    runs(200),
  );
  fc.assert(
    fc.property(textOf(["1", "0", "9".repeat(60), ".", "-", "e", "s", "m", " ", "@", "#", "aro:"], 5), (text) => {
      const [duration, count, name] = [Duration, Count, Name].map((schema) => safeParse(schema, text));
      if (duration.success) expect(duration.output).toBeWithin(0, Infinity);
      if (count.success) expect(BigInt(count.output)).toBe(BigInt(text));
      if (name.success) expect(safeParse(Name, name.output).output).toBe(name.output);
      for (const { issues } of [duration, count, name])
        if (issues) expect(issues[0].message).toMatch(/^(expected|a name)/);
    }),
    runs(2000),
  );
});

test("completion offers a command or flag that has been begun, and after any words only what goes on from the last", async () => {
  const words = fc.array(tokenOf(["-", "--", "--as", "--json", "--as=", "=", "help", "--constructor", "--j"]), {
    maxLength: 3,
  });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...commands), fc.nat(), words, async ({ path, command }, pick, more) => {
      const known = [...Object.keys(command.subCommands ?? {}), ...flagsOf(command).map(([name]) => `--${name}`)];
      const wanted = known[pick % known.length];
      const offered = async (typed: string[]) => (await complete(root, typed)).map(({ word }) => word);
      expect(await offered([...path, wanted.slice(0, 3)])).toContain(wanted);
      // These have no values that would be looked up in a store.
      const typed = [...more.filter((word) => !word.startsWith("--as")), "--j"];
      for (const word of await offered(typed)) expect(word).toBe("--json");
    }),
    runs(300),
  );
});
