import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import * as v from "valibot";
import { executable } from "../support/team.ts";
import { faultKinds } from "./ledger.ts";

/** One fault for so many messages, unless `--faults` says otherwise. */
const messagesPerFault = 200;

const whole = (min: number, max: number) =>
  v.pipe(v.string(), v.digits(), v.transform(Number), v.minValue(min), v.maxValue(max));

const Typed = v.object({
  seed: v.optional(whole(0, 2 ** 32 - 1), () => String(Math.floor(Math.random() * 2 ** 32))),
  // The disk and the ledger are both in memory.
  messages: v.optional(whole(100, 1_000_000), "100000"),
  faults: v.optional(whole(0, 100_000)),
  kind: v.optional(v.picklist([...faultKinds, "all"]), "all"),
  minutes: v.optional(whole(1, 24 * 60), "60"),
  program: v.optional(v.pipe(v.string(), v.check(existsSync)), executable),
});

export type Options = Required<v.InferOutput<typeof Typed>>;

export const usage =
  "npm run soak -- [--seed N] [--messages 100..1000000] [--faults N] [--kind FAULT] [--minutes N] [--program FILE]";

/** A flag, else its variable: `--seed` or `SOAK_SEED`. */
export function readOptions(args: string[], env: Record<string, string | undefined>): Options {
  const keys = Object.keys(Typed.entries);
  const { values } = parseArgs({ args, options: Object.fromEntries(keys.map((key) => [key, { type: "string" }])) });
  const typed = keys.map((key) => [key, values[key] || env[`SOAK_${key.toUpperCase()}`] || undefined]);
  const { output, issues } = v.safeParse(Typed, Object.fromEntries(typed));
  if (issues) throw new Error(`bad --${v.getDotPath(issues[0])}: ${issues[0].input}`);
  const { faults, ...rest } = output as v.InferOutput<typeof Typed>;
  return { ...rest, program: resolve(rest.program), faults: faults ?? Math.ceil(rest.messages / messagesPerFault) };
}
