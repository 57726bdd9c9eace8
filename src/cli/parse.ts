/**
 * Reads words against citty's definitions. citty's own parser lets a mistyped flag through, takes a missing value as
 * empty and reads `- item` as flags, and each of those would make a command do what was not asked.
 */

import { UsageError } from "../errors.ts";
import { quoted } from "../text/escape.ts";
import { parseTyped } from "../text/values.ts";
import { type AnyCommand, type Arg, type Args, commonArgs } from "./command.ts";

/** `-5`, `- item` and `--- notes` are text. */
export function isFlag(word: string): boolean {
  return /^--?[A-Za-z][\w-]*(=|$)/.test(word);
}

export class UnknownFlagError extends UsageError {
  constructor(
    readonly flag: string,
    readonly known: string[],
  ) {
    super(`unknown flag ${quoted(flag).slice(1, -1)}`);
  }
}

function check(label: string, arg: Arg, text: string): unknown {
  return arg.type === "boolean" || !arg.schema ? text : parseTyped(arg.schema, text, label);
}

function readFlags(args: Args, words: string[], values: Record<string, unknown>) {
  const positionals: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as string;
    if (word === "--") return { positionals, rest: words.slice(index + 1) };
    if (!isFlag(word)) {
      positionals.push(word);
      continue;
    }
    const equals = word.indexOf("=");
    const flag = equals < 0 ? word : word.slice(0, equals);
    const name = flag.slice(2);
    const arg = flag.startsWith("--") && Object.hasOwn(args, name) ? args[name] : undefined;
    if (!arg || arg.type === "positional") {
      const known = Object.keys(args).filter((key) => args[key]?.type !== "positional");
      throw new UnknownFlagError(
        flag,
        [...known, "help"].map((key) => `--${key}`),
      );
    }
    if (arg.type === "boolean") {
      if (equals >= 0) throw new UsageError(`${flag} takes no value`, { hint: `write it alone: ${flag}` });
      values[name] = true;
      continue;
    }
    const text = equals < 0 ? words[++index] : word.slice(equals + 1);
    if (text === undefined || (equals < 0 && (text === "--" || isFlag(text)))) {
      const hint = `write it as: ${flag} ${(arg.valueHint ?? name).toUpperCase()}`;
      throw new UsageError(`${flag} needs a value`, { hint });
    }
    values[name] = text === "" ? undefined : check(flag, arg, text);
  }
  return { positionals, rest: [] };
}

export function parse(command: AnyCommand, words: string[]): { values: Record<string, unknown>; rest: string[] } {
  const args: Args = { ...commonArgs, ...command.args };
  const values: Record<string, unknown> = {};
  const { positionals, rest } = readFlags(args, words, values);
  const left = command.passthrough ? positionals : positionals.concat(rest);
  for (const [name, arg] of Object.entries(args)) {
    if (arg.type === "boolean") values[name] ??= false;
    if (arg.type !== "positional") continue;
    const label = name.toUpperCase();
    const taken = left.splice(0, arg.many ? left.length : 1).map((text) => check(label, arg, text));
    if (arg.required && taken.length === 0) {
      throw new UsageError(`${label} is missing`, { hint: arg.description && `${label}: ${arg.description}` });
    }
    values[name] = arg.many ? taken : taken[0];
  }
  if (left[0] !== undefined) {
    const hint = command.passthrough && `put -- before the ${command.passthrough}`;
    throw new UsageError(`unexpected argument ${quoted(left[0])}`, { hint });
  }
  return { values, rest: command.passthrough ? rest : [] };
}
