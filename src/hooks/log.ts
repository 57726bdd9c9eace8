/** Why hooks failed. Hosts hide a hook's stderr, so `doctor` reads this instead. */

import * as v from "valibot";
import { stateDir } from "../paths.ts";
import { nodeFs, readText } from "../runtime/files.ts";
import { jsonLine } from "../text/escape.ts";
import { wallIso } from "../time.ts";

/** Past this the log starts afresh, and the one before it is kept as `hooks.log.1`. */
const logBytesMax = 256 * 1024;

const Failure = v.object({
  /** ISO 8601. */
  at: v.string(),
  host: v.string(),
  event: v.string(),
  message: v.string(),
  hint: v.optional(v.string()),
  /** The program that ran it, if that was not its host. This is no fault. */
  borrower: v.optional(v.string()),
});

type HookFailure = v.InferOutput<typeof Failure>;

export function hookLogFile(): string {
  return `${stateDir()}/hooks.log`;
}

export function logHookFailure(failure: Omit<HookFailure, "at">): void {
  const { appendFileSync, mkdirSync, renameSync, statSync } = nodeFs();
  const file = hookLogFile();
  mkdirSync(stateDir(), { recursive: true, mode: 0o700 });
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > logBytesMax) renameSync(file, `${file}.1`);
  appendFileSync(file, `${jsonLine({ at: wallIso(), ...failure })}\n`, { mode: 0o600 });
}

/** Oldest first. */
export function hookFailures(): HookFailure[] {
  const Line = v.pipe(v.string(), v.parseJson(), Failure);
  return (readText(hookLogFile()) ?? "").split("\n").flatMap((line) => {
    const result = v.safeParse(Line, line);
    return result.success ? [result.output] : [];
  });
}
