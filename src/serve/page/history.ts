/** History for the page, a stretch at a time. Every place comes from the hub's own finder, which knows who may see what. */
import { finder, show } from "../../hub/local/history.ts";
import { findHead, loadMessage, receiptStates } from "../../hub/local/messages.ts";
import { findName } from "../../hub/local/names.ts";
import { lastSeq } from "../../hub/local/queue.ts";
import type { Database } from "../../store/database.ts";
import { excerpt, preview } from "./preview.ts";
import type { Entry, Progress, Stretch } from "./shapes.ts";

/** A few screenfuls. */
const stretchMessages = 50;

/** Bodies are read whole to be cut, so a stretch ends at the message that passes this and holds up no sender. */
const stretchBytesMax = 8 * 1024 * 1024;

/** Replies are counted up to here, and the page says "99+". */
const repliesCounted = 100;

export interface View {
  /** A room, or the other side of the viewer's direct messages. */
  name?: string;
  thread?: string;
  search?: string;
  before?: number;
  after?: number;
}

async function visibility(db: Database, me: string): Promise<(seq: number) => boolean> {
  const find = await finder(db, { visibleTo: me });
  return (seq) => find(seq - 1, seq + 1, "ASC", 1).length > 0;
}

function progressOf(db: Database, seq: number, visible: (seq: number) => boolean): Progress {
  const receipts = db.all<{ name: string; state: number }>(
    "SELECT n.name, r.state FROM receipts r JOIN names n ON n.id = r.member WHERE r.seq = ? ORDER BY n.name",
    seq,
  );
  const sql = "SELECT seq FROM messages WHERE thread = (SELECT id FROM messages WHERE seq = ?) LIMIT ?";
  return {
    seq,
    receipts: receipts.map(({ name, state }) => ({ name, state: receiptStates[state] ?? "pending" })),
    replies: db.all<{ seq: number }>(sql, seq, repliesCounted).filter((reply) => visible(reply.seq)).length,
  };
}

export async function progress(db: Database, me: string, seqs: number[]): Promise<Progress[]> {
  const visible = await visibility(db, me);
  return db.snapshot(() => seqs.filter(visible).map((seq) => progressOf(db, seq, visible)));
}

export async function stretch(db: Database, me: string, view: View): Promise<Stretch> {
  const { name, thread, search, before, after } = view;
  // Someone else's direct message must fail as one that does not exist.
  if (thread !== undefined) show(db, thread, me);
  const kind = name === undefined || findName(db, name)?.kind === "room" ? undefined : "direct";
  // Taken before the finder brings the search index up to date, so that nothing falls between the two.
  const last = before === undefined ? lastSeq(db) : before - 1;
  const find = await finder(db, { about: name, kind, thread, search, visibleTo: me });
  const visible = await visibility(db, me);

  const found = find(after ?? 0, last + 1, after === undefined ? "DESC" : "ASC", stretchMessages + 1);
  const entries: Entry[] = [];
  const parents = new Map<number, Entry["parent"]>();
  let bytes = 0;
  const load = (seq: number) => {
    const message = loadMessage(db, seq);
    bytes += message?.body.length ?? 0;
    return message;
  };
  const parentOf = (id: string | null) => {
    const seq = id === null ? undefined : findHead(db, id)?.seq;
    if (seq === undefined || !visible(seq)) return null;
    const parent = parents.has(seq) ? undefined : load(seq);
    if (parent) parents.set(seq, { from: parent.from, excerpt: excerpt(parent.body) });
    return parents.get(seq) ?? null;
  };
  for (const seq of found.slice(0, stretchMessages)) {
    const message = load(seq);
    if (!message) continue;
    const parent = parentOf(message.replyTo);
    entries.push({ ...message, ...preview(message.body), ...progressOf(db, seq, visible), parent });
    if (bytes > stretchBytesMax) break;
  }

  const more = found.length > entries.length;
  if (after === undefined) return { entries: entries.reverse(), more, end: last };
  return { entries, more, end: more ? (entries.at(-1)?.seq ?? after) : last };
}
