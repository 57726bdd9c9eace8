import { expect } from "bun:test";
import fc from "fast-check";
import { runs } from "./fuzz.ts";
import { countSteps } from "./steps.ts";

/** Far above what any linear parser takes at these sizes. */
const stepsMax = 1_000_000;

/** The second difference of the steps at three sizes is nothing if they grow linearly, and n² or so if not. */
function worstAt(size: number, parse: (count: number) => unknown): string | undefined {
  const counts: Map<string, number>[] = [];
  for (const times of [1, 2, 3]) {
    const steps = countSteps(() => parse(size * times), stepsMax);
    const most = [...steps].sort((a, b) => b[1] - a[1])[0];
    if ([...steps.values()].reduce((sum, each) => sum + each, 0) > stepsMax) return most?.[0];
    counts.push(steps);
  }
  const [one, two, three] = counts;
  const bend = (pattern: string) => (three.get(pattern) ?? 0) - 2 * (two.get(pattern) ?? 0) + (one.get(pattern) ?? 0);
  return [...three.keys()].find((pattern) => bend(pattern) > size ** 2 / 2);
}

/** The expression whose work grows faster than `count`, if one does. A bend that is only a limit goes with size. */
export function superLinear(parse: (count: number) => unknown, known = new Map<string, unknown>()): string | undefined {
  const suspect = worstAt(10, parse);
  return suspect && (known.has(suspect) ? suspect : worstAt(50, parse) && worstAt(150, parse));
}

/** Gives `parse` text in which a token, or a pair of them, comes many times. Names every expression that is slow. */
export function expectLinear(tokens: readonly string[], parse: (text: string) => unknown, quickRuns = 300): void {
  const part = (minLength: number, maxLength: number) =>
    fc.array(fc.constantFrom(...tokens), { minLength, maxLength }).map((parts) => parts.join(""));
  const alone = [...new Set(tokens)].map((token) => ["", token, "!"]);
  const slow = new Map<string, string[]>();
  for (const [head, unit, end] of [
    ...alone,
    ...fc.sample(fc.tuple(part(0, 2), part(1, 2), part(0, 1)), runs(quickRuns)),
  ]) {
    const pattern = superLinear((count) => parse(head + unit.repeat(count) + end), slow);
    if (pattern && !slow.has(pattern)) slow.set(pattern, [head, unit, end]);
  }
  expect([...slow].map(([pattern, parts]) => `${pattern} when the middle of ${JSON.stringify(parts)} repeats`)).toEqual(
    [],
  );
}
