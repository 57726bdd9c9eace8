import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import * as v from "valibot";
import { executable } from "../support/team.ts";
import { type FaultKind, faultKinds } from "./ledger.ts";
import { type PartName, parts } from "./plan.ts";

const whole = (min: number, max: number) =>
  v.pipe(v.string(), v.digits(), v.transform(Number), v.minValue(min), v.maxValue(max));

const listOf = <const Word extends string>(words: readonly Word[]) =>
  v.optional(
    v.pipe(
      v.string(),
      v.transform((text) => text.split(",")),
      v.array(v.picklist(words)),
    ),
    words.join(","),
  );

const Typed = v.object({
  seed: v.optional(whole(0, 2 ** 32 - 1), () => String(Math.floor(Math.random() * 2 ** 32))),
  // The disk and the ledger are both in memory.
  messages: v.optional(whole(100, 2_000_000), "1000000"),
  rounds: v.optional(whole(0, 1000)),
  parts: listOf(Object.keys(parts) as PartName[]),
  kinds: listOf(faultKinds),
  minutes: v.optional(whole(1, 24 * 60), "60"),
  program: v.optional(v.pipe(v.string(), v.check(existsSync)), executable),
});

/** For one part. */
export interface Options {
  part: PartName;
  seed: number;
  /** At least so many are accepted. The traffic also lasts as long as the faults do. */
  messages: number;
  rounds: number;
  kinds: FaultKind[];
  minutes: number;
  program: string;
  /** The executable that it begins with, if it has an upgrade. */
  release?: string;
}

export const usage =
  "npm run soak -- [--seed N] [--messages N] [--rounds N] [--parts hub,team] [--kinds FAULT,…] [--minutes N] [--program FILE]";

/** For each of the hub's messages: how many the part has, and how many rounds of faults. */
const scales = { hub: { messages: 1, rounds: 15 / 1e6 }, team: { messages: 1 / 500, rounds: 3 / 1e6 } };

/** A flag, else its variable: `--seed` or `SOAK_SEED`. */
export function readOptions(args: string[], env: Record<string, string | undefined>): Options[] {
  const keys = Object.keys(Typed.entries);
  const { values } = parseArgs({ args, options: Object.fromEntries(keys.map((key) => [key, { type: "string" }])) });
  const typed = keys.map((key) => [key, values[key] || env[`SOAK_${key.toUpperCase()}`] || undefined]);
  const { output, issues } = v.safeParse(Typed, Object.fromEntries(typed));
  if (issues) throw new Error(`bad --${issues[0].path?.[0]?.key}: ${issues[0].input}`);
  const { parts: chosen, messages, rounds, kinds, program, ...rest } = output as v.InferOutput<typeof Typed>;
  return chosen.map((part) => ({
    ...rest,
    part,
    messages: Math.max(100, Math.round(messages * scales[part].messages)),
    rounds: rounds ?? Math.max(1, Math.round(messages * scales[part].rounds)),
    kinds: parts[part].kinds.filter((kind) => kinds.includes(kind)),
    program: resolve(program),
  }));
}
