import { expect } from "bun:test";
import type { Running } from "./running.ts";

/** One explained error: this exit code, nothing on stdout, and no stack trace. */
export function expectError(result: Running, code: number, ...phrases: (string | RegExp)[]): void {
  expect({ code: result.code, stderr: result.stderr }).toMatchObject({ code });
  expect(result.stdout).toBe("");
  expect(result.stderr.match(/^belay: error: /gm)).toHaveLength(1);
  expect(result.stderr).not.toMatch(/^\s+at |BELAY_DEBUG/m);
  for (const phrase of phrases) expect(result.stderr).toMatch(phrase);
}
