/** What a collector's answer means, by the OTLP/HTTP specification. */

import * as otlp from "@opentelemetry/otlp-transformer";
import * as v from "valibot";
import { quoted } from "../../text/escape.ts";
import { wallMs } from "../../time.ts";
import type { Signal } from "../wanted.ts";

export type Outcome =
  /** `problem` is a partial success, which must not be sent again. */
  | { verdict: "taken"; problem?: string }
  | { verdict: "retry"; problem: string; afterMs?: number }
  /** The settings are at fault and the data is not, so it is kept for a `belay drain` with other ones. */
  | { verdict: "keep"; problem: string }
  | { verdict: "drop"; problem: string };

const retryable = [429, 502, 503, 504];
const misconfigured = [401, 403, 404, 405, 407];

const protobuf = {
  traces: otlp.ProtobufTraceSerializer,
  logs: otlp.ProtobufLogsSerializer,
  metrics: otlp.ProtobufMetricsSerializer,
};

/** JSON carries a 64-bit count as a string. */
const Rejected = v.optional(v.pipe(v.union([v.string(), v.number()]), v.transform(Number)), 0);
const PartialSuccess = v.object({
  partialSuccess: v.object({
    rejectedSpans: Rejected,
    rejectedLogRecords: Rejected,
    rejectedDataPoints: Rejected,
    errorMessage: v.optional(v.string(), ""),
  }),
});

function partialSuccess(signal: Signal, response: Response, body: Uint8Array): string | undefined {
  try {
    const json = response.headers.get("content-type")?.includes("json");
    const decoded = json ? JSON.parse(new TextDecoder().decode(body)) : protobuf[signal].deserializeResponse(body);
    const { errorMessage, ...counts } = v.parse(PartialSuccess, decoded).partialSuccess;
    const rejected = counts.rejectedSpans + counts.rejectedLogRecords + counts.rejectedDataPoints;
    const reason = errorMessage && `: ${quoted(errorMessage, 200)}`;
    return rejected > 0 ? `it rejected ${rejected} of the items${reason}` : reason && `it warned${reason}`;
  } catch {
    // The status says that it was taken, whatever the body is.
    return undefined;
  }
}

/** `Retry-After` is a count of seconds or a date. */
export function retryAfterMs(header: string | null, now = wallMs()): number | undefined {
  const text = header?.trim() ?? "";
  const ms = /^\d+$/.test(text) ? Number(text) * 1000 : /^[a-z]{3}/i.test(text) ? Date.parse(text) - now : Number.NaN;
  return ms > 0 ? ms : undefined;
}

export function judge(signal: Signal, response: Response, body: Uint8Array): Outcome {
  const { ok, status, headers } = response;
  if (ok) return { verdict: "taken", problem: partialSuccess(signal, response, body) };
  const problem = `it answered ${status}`;
  if (retryable.includes(status))
    return { verdict: "retry", problem, afterMs: retryAfterMs(headers.get("retry-after")) };
  if (status < 400) return { verdict: "keep", problem: `${problem}, and credentials never follow a redirect` };
  return { verdict: misconfigured.includes(status) ? "keep" : "drop", problem };
}
