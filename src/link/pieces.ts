/** An envelope that is too large for one NATS message goes as several, each labelled `WHOLE INDEX COUNT`. */
import { newMessageId } from "../hub/ids.ts";
import type { Database } from "../store/database.ts";
import { envelopeBytesMax, type Opened, open } from "./envelope.ts";

export const partHeader = "Belay-Part";

/** A sender that is cut off starts again under a new label, so parts this old will never be completed. */
const abandonedMs = 86_400_000;

export function split(bytes: Uint8Array, partBytes: number): { label?: string; bytes: Uint8Array }[] {
  if (bytes.length <= partBytes) return [{ bytes }];
  const whole = newMessageId();
  const count = Math.ceil(bytes.length / partBytes);
  return Array.from({ length: count }, (_, index) => ({
    label: `${whole} ${index + 1} ${count}`,
    bytes: bytes.subarray(index * partBytes, (index + 1) * partBytes),
  }));
}

/** Keeps a part, and opens the envelope at its last. `at` is by the stream's clock. */
export function gather(db: Database, label: string, bytes: Uint8Array, at: number): Opened {
  const refuse = (reason: string) => ({ changes: [], refused: [{ reason, bytes }] });
  const [, whole, index, count] = /^(\w{1,32}) (\d{1,6}) (\d{1,6})$/.exec(label) ?? [];
  if (!whole) return refuse(`its ${partHeader} header is not valid`);
  db.run("REPLACE INTO link_parts VALUES (?, ?, ?, ?)", whole, Number(index), at, bytes);
  if (index !== count) return { changes: [], refused: [] };
  const sql = "SELECT count(*) AS parts, total(length(bytes)) AS size FROM link_parts WHERE whole = ?";
  const { parts, size } = db.get(sql, whole) as { parts: number; size: number };
  const fault =
    parts !== Number(count) ? "some of its parts are missing" : size > envelopeBytesMax && "it is too large";
  const rows = fault
    ? []
    : db.all<{ bytes: Uint8Array }>("SELECT bytes FROM link_parts WHERE whole = ? ORDER BY part", whole);
  db.run("DELETE FROM link_parts WHERE whole = ? OR at < ?", whole, at - abandonedMs);
  return fault ? refuse(fault) : open(Buffer.concat(rows.map((row) => row.bytes)));
}
