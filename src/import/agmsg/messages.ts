/**
 * agmsg's stores. The oldest have only `messages`. Later ones log `events`, then add `read_cursors`, and then write each
 * message to both tables, with the row's id in the event's `legacy_id`.
 */
import { digest } from "#runtime/digest";
import { UsageError } from "../../errors.ts";
import { checkDraft } from "../../hub/draft.ts";
import type { Database } from "../../store/database.ts";
import { quoted } from "../../text/escape.ts";
import type { Skipped, SourceMessage } from "../source.ts";

/** Gives the copy of an older store the latest layout, so that one query reads them all. */
function modernize(db: Database): void {
  if (!db.get("SELECT 1 FROM sqlite_master WHERE name = 'messages'")) throw new Error('it has no table "messages"');
  db.exec(`PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS events (seq INTEGER PRIMARY KEY, type, id, team, from_agent, to_agent, body, msg_id, agent, at);
    CREATE TABLE IF NOT EXISTS read_cursors (team, agent, local_position)`);
  if (!db.get("SELECT 1 FROM pragma_table_info('events') WHERE name = 'legacy_id'")) {
    db.exec("ALTER TABLE events ADD COLUMN legacy_id INTEGER");
  }
  db.exec("CREATE INDEX belay_reads ON events (msg_id, agent, team, type)");
}

/** An event at or below seq 0 is a copy of an old row, made for agmsg's sync. The row says whether it was read. */
const sentEvents = "events e WHERE type = 'message_sent' AND seq > 0";

/** SQLite would also take a bare number, an hour or "now" for a time, and the last is another at each reading. */
const heads = `WITH sent AS (
    SELECT 'messages' AS origin, id AS place, CAST(id AS TEXT) AS id, team, from_agent, to_agent, created_at AS at,
      read_at IS NULL AS open
    FROM messages WHERE id NOT IN (SELECT legacy_id FROM ${sentEvents} AND legacy_id IS NOT NULL)
    UNION ALL
    SELECT 'events', seq, id, team, from_agent, to_agent, at,
      seq > coalesce((SELECT local_position FROM read_cursors WHERE team = e.team AND agent = e.to_agent), 0)
    FROM ${sentEvents}
  )
  SELECT origin, place, id, CAST(from_agent AS TEXT) AS sender, CAST(to_agent AS TEXT) AS recipient,
    iif(at GLOB '????-??-??*', round((julianday(at) - julianday('1970-01-01')) * 86400000), NULL) AS ms,
    open AND NOT EXISTS (SELECT 1 FROM events INDEXED BY belay_reads
      WHERE msg_id = sent.id AND agent = sent.to_agent AND team = sent.team AND type = 'message_read') AS unread
  FROM sent ORDER BY origin = 'events', place`;

interface Head {
  origin: "messages" | "events";
  place: number;
  id: string;
  sender: string | null;
  recipient: string | null;
  ms: number | null;
  unread: number;
}

/** A body that a shell cut in mid-character is still mail. */
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

function messageOf(db: Database, { origin, place, id, sender, recipient, ms, unread }: Head): SourceMessage {
  if (sender === null || recipient === null) throw new UsageError("it has no sender or no recipient");
  if (ms === null || ms < 0) throw new UsageError("its time is not valid");
  const sql = `SELECT CAST(coalesce(body, '') AS BLOB) AS bytes FROM ${origin} WHERE rowid = ?`;
  const body = () => decoder.decode(db.get<{ bytes: Uint8Array }>(sql, place)?.bytes);
  const text = body();
  checkDraft({ to: recipient, body: text });
  // A store that is made afresh counts its rows from 1 again, so an id alone would not do.
  return { key: digest(`agmsg ${id} ${ms} ${text}`), at: ms, from: sender, to: recipient, unread: unread === 1, body };
}

/** `path` is the store that `db` is a copy of. */
export function readMessages(db: Database, path: string): { messages: SourceMessage[]; skipped: Skipped[] } {
  // The sqlite3 program makes an empty file of any store that it is asked about.
  if (!db.get("SELECT 1 FROM sqlite_master")) return { messages: [], skipped: [{ what: path, reason: "it is empty" }] };
  modernize(db);
  const [messages, skipped]: [SourceMessage[], Skipped[]] = [[], []];
  for (const head of db.all<Head>(heads)) {
    try {
      messages.push(messageOf(db, head));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      skipped.push({ what: `the message ${quoted(String(head.id))} in ${path}`, reason: error.message });
    }
  }
  return { messages, skipped };
}
