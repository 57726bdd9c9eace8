export const exitCodes = { done: 0, failed: 1, usage: 2, refused: 3, timedOut: 4 } as const;

interface ErrorDetails {
  /** What to do next. */
  hint?: string;
  cause?: unknown;
}

/** An error that is explained to the user in a line or two, with no stack trace. */
export class BelayError extends Error {
  readonly exitCode: number = exitCodes.failed;
  readonly hint: string | undefined;

  constructor(message: string, { hint, cause }: ErrorDetails = {}) {
    super(message, { cause });
    this.hint = hint;
  }
}

/** Bad usage or input. */
export class UsageError extends BelayError {
  override readonly exitCode = exitCodes.usage;
}

/** A name or id that does not exist. */
export class UnknownError extends UsageError {}

/** A name or a room that this machine's store lacks. */
export class UnknownNameError extends UnknownError {}

/** Input past a stated limit. */
export class TooLargeError extends UsageError {}

/** Unsafe, or in conflict with what is there. */
export class RefusedError extends BelayError {
  override readonly exitCode = exitCodes.refused;
}

export class TimeoutError extends BelayError {
  override readonly exitCode = exitCodes.timedOut;
}

/** The system's name for a failure (`ENOENT`, `SQLITE_FULL`), if it has one. */
export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function errorHint(error: unknown): string | undefined {
  return error instanceof BelayError ? error.hint : undefined;
}

/** For work that is only a courtesy, where any failure means the same as no answer. */
export function orUndefined<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
