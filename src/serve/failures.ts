/** How an error crosses the wire, so that a remote command ends as the local one would. */
import { BelayError, RefusedError, TooLargeError, UnknownError, UsageError } from "../errors.ts";
import { SupersededError } from "../hub/errors.ts";

/** No token, or one that is not valid. */
export class UnauthorizedError extends RefusedError {}

/** Something that no token may do, or not this one. */
export class ForbiddenError extends RefusedError {}

/** Past the limit of rate or connections. Worth trying again. */
export class BusyError extends BelayError {}

/** The server is stopping, or cannot be reached. Worth trying again. */
export class UnavailableError extends BelayError {}

/** The server does not hold this reader, which has to be opened again. */
export class ReaderGoneError extends BelayError {}

/** Each kind comes before the kinds that it extends. */
export const failureKinds = [
  { code: "unauthorized", status: 401, type: UnauthorizedError },
  { code: "forbidden", status: 403, type: ForbiddenError },
  { code: "superseded", status: 409, type: SupersededError },
  { code: "refused", status: 409, type: RefusedError },
  { code: "unknown", status: 404, type: UnknownError },
  { code: "too_large", status: 413, type: TooLargeError },
  { code: "bad_request", status: 400, type: UsageError },
  { code: "reader_gone", status: 410, type: ReaderGoneError },
  { code: "busy", status: 429, type: BusyError },
  { code: "unavailable", status: 503, type: UnavailableError },
  { code: "failed", status: 500, type: BelayError },
] as const;

export interface Failure {
  error: string;
  code: string;
  hint?: string;
}

export function toFailure(error: BelayError): { status: number; failure: Failure } {
  const { code, status } = failureKinds.find(({ type }) => error instanceof type) ?? { code: "failed", status: 500 };
  return { status, failure: { error: error.message, code, hint: error.hint } };
}

export function fromFailure({ error, code, hint }: Failure): BelayError {
  const type = failureKinds.find((kind) => kind.code === code)?.type ?? BelayError;
  return new type(error, { hint });
}

export function speaksOnlyAs(name: string, other: string): ForbiddenError {
  return new ForbiddenError(`this token speaks only as "${name}", not as "${other}"`, {
    hint: "leave out --as, or set BELAY_TOKEN to that name's own token",
  });
}

export function notAnOperator(name: string): ForbiddenError {
  return new ForbiddenError("only an operator's token may do this", {
    hint: `a person can make one on the hub's machine: belay hub token ${name} --operator`,
  });
}
