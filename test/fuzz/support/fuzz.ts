import { expect } from "bun:test";
import fc from "fast-check";

/** `FUZZ_TIMES=100 FUZZ_SEED=7` searches a hundred times as long, somewhere else. */
const times = Number(process.env.FUZZ_TIMES || 1);
const seed = Number(process.env.FUZZ_SEED || 1);

export const runs = (quick: number) => ({ seed, numRuns: Math.ceil(quick * times), includeErrorInReport: true });

/** What tends to break code that handles text. */
const awkward = ["\0", "\n", "\r\n", "\t", "\x1b[2J", "\u2028", "\u202e", "\ufeff", "\ud83e", "🧗", "é", "İ", "字"];
const inherited = ["__proto__", "constructor", "toString"];

/** Mostly a parser's own tokens, since random characters never get past its first check. */
export function tokenOf(tokens: readonly string[]): fc.Arbitrary<string> {
  return fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...tokens) },
    fc.constantFrom(...awkward, ...inherited),
    fc.string({ maxLength: 4 }),
    fc.string({ unit: "binary", maxLength: 2 }),
  );
}

export function textOf(tokens: readonly string[], maxLength = 12): fc.Arbitrary<string> {
  return fc.array(tokenOf(tokens), { maxLength, size: "max" }).map((parts) => parts.join(""));
}

/** One line, which cannot control a terminal. */
export function expectPrintable(text: string): void {
  expect(text).not.toMatch(/[\p{Cc}\u2028-\u202e]/u);
}

/** What `action` gives, or the error of that kind that it throws. Any other error is a crash. */
export function orError<Result, Kind>(kind: new (...args: never[]) => Kind, action: () => Result): Result | Kind {
  try {
    return action();
  } catch (error) {
    if (error instanceof kind) return error;
    throw error;
  }
}
