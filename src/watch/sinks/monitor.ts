import type { OutputKind } from "../output.ts";

/** What a monitor tool lets through. Past any of these it cuts or drops without telling the writer. */
export interface MonitorLimits {
  lineCharactersMax: number;
  /** Lines written together are one event, of at most this size. */
  batchCharactersMax: number;
  /** So many events may come at once, and then one each `refillMs`. */
  burst: number;
  refillMs: number;
  /** The output that shows a launch by another tool. */
  wrongOutput?: { kind: OutputKind; hint: string };
}
