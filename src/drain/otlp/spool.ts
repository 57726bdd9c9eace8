/** Export requests that no collector has taken yet. Of their headers, only the two that describe the body are kept. */

import { TooLargeError } from "../../errors.ts";
import type { Database } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import { recordProblem } from "../problems.ts";
import type { Signal } from "../wanted.ts";

/** Days of an agent's telemetry, and little of a disk. */
const spoolBytesMax = 64 * 1024 * 1024;

/** Keeps the check of the bound, and the catching up, quick. */
export const spoolRequestsMax = 10_000;

/** Above the 20 MiB that the OpenTelemetry Collector takes by default, so that Belay is not the one to refuse. */
export const requestBytesMax = 32 * 1024 * 1024;

export interface Export {
  signal: Signal;
  /** Null once an endpoint has turned it away: then only a bare `belay drain` tries it. */
  destination: string | null;
  /** Null for one of Belay's own turns. */
  contentType: string | null;
  contentEncoding: string | null;
  body: Uint8Array;
}

export interface Backlog {
  requests: number;
  bytes: number;
}

function makeRoom(db: Database): void {
  const total = "SELECT count(*) AS requests, total(bytes) AS bytes FROM drain_spool";
  let { requests, bytes } = db.get<Backlog>(total) as Backlog;
  if (requests <= spoolRequestsMax && bytes <= spoolBytesMax) return;
  // The newest matter most. Turns are tiny, so dropping them would free no bytes.
  const oldest = "SELECT id, bytes FROM drain_spool ORDER BY content_type IS NULL AND ?, id";
  for (const row of db.all<{ id: number; bytes: number }>(oldest, Number(bytes > spoolBytesMax))) {
    if (requests <= spoolRequestsMax && bytes <= spoolBytesMax) break;
    db.run("DELETE FROM drain_spool WHERE id = ?", row.id);
    requests--;
    bytes -= row.bytes;
  }
  recordProblem(db, "the telemetry spool was full, so its oldest requests were dropped");
}

/** Stores a request, and gives its id. Call it in a transaction. */
export function spool(db: Database, holder: string | null, request: Export): number {
  const { signal, destination, contentType, contentEncoding, body } = request;
  if (body.length > requestBytesMax) throw new TooLargeError(`an export is limited to ${requestBytesMax} bytes`);
  const id = db.insert(
    `INSERT INTO drain_spool (at, signal, destination, holder, content_type, content_encoding, bytes, body)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[wallMs(), signal, destination, holder, contentType, contentEncoding, body.length, body],
  );
  makeRoom(db);
  return id;
}

export function newestId(db: Database): number {
  return db.get<{ id: number | null }>("SELECT max(id) AS id FROM drain_spool")?.id ?? 0;
}
