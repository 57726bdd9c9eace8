/** History for the page, a stretch at a time. The hub decides who may see what. */
import { finder } from "../../hub/local/history.ts";
import { findHead, loadMessage, receiptsOf } from "../../hub/local/messages.ts";
import { lastSeq } from "../../hub/local/queue.ts";
import { requireVisible, visibility } from "../../hub/local/visible.ts";
import type { Database } from "../../store/database.ts";
import { excerpt, preview, searchPreview } from "./preview.ts";
import type { Entry, Progress, Stretch } from "./shapes.ts";

/** A few screenfuls. */
const stretchMessages = 50;

/** Each body is read whole before it is cut. A stretch ends once this much is read, so that it holds up no sender. */
const stretchBytesMax = 8 * 1024 * 1024;

/** Replies are counted up to here, and the page says "99+". */
const repliesCounted = 100;

export interface View {
  /** A room, or a member, of whose direct messages the viewer gets those that it may see. */
  name?: string;
  thread?: string;
  search?: string;
  before?: number;
  after?: number;
}

function progressOf(db: Database, seq: number, visible: (seq: number) => boolean): Progress {
  const sql = "SELECT seq FROM messages WHERE thread = (SELECT id FROM messages WHERE seq = ?) LIMIT ?";
  return {
    seq,
    receipts: receiptsOf(db, seq),
    replies: db.all<{ seq: number }>(sql, seq, repliesCounted).filter((reply) => visible(reply.seq)).length,
  };
}

export async function progress(db: Database, viewer: string | undefined, seqs: number[]): Promise<Progress[]> {
  const visible = visibility(db, viewer);
  return db.snapshot(() => seqs.filter(visible).map((seq) => progressOf(db, seq, visible)));
}

/** A removed room keeps its history, until the name is used again. */
function isRoom(db: Database, name: string): boolean {
  const sql = "SELECT kind FROM names WHERE name = ? ORDER BY removed, id DESC LIMIT 1";
  return db.get<{ kind: string }>(sql, name)?.kind === "room";
}

export async function stretch(db: Database, viewer: string | undefined, view: View): Promise<Stretch> {
  const { name, thread, search, before, after } = view;
  if (thread !== undefined) requireVisible(db, thread, viewer);
  const kind = name === undefined || isRoom(db, name) ? undefined : "direct";
  // Taken before the finder brings the search index up to date, so that nothing falls between the two.
  const last = before === undefined ? lastSeq(db) : before - 1;
  const find = await finder(db, { about: name, kind, thread, search, visibleTo: viewer });
  const visible = visibility(db, viewer);

  const found = find(after ?? 0, last + 1, after === undefined ? "DESC" : "ASC", stretchMessages + 1);
  const entries: Entry[] = [];
  const parents = new Map<number, Entry["parent"]>();
  let bytes = 0;
  const load = (seq: number) => {
    const message = loadMessage(db, seq);
    bytes += message?.body.length ?? 0;
    return message;
  };
  const placeIfVisible = (id: string | null) => {
    const seq = id === null ? undefined : findHead(db, id)?.seq;
    return seq !== undefined && visible(seq) ? seq : undefined;
  };
  const parentOf = (id: string | null) => {
    const seq = placeIfVisible(id);
    if (seq === undefined) return null;
    const parent = parents.has(seq) ? undefined : load(seq);
    if (parent) parents.set(seq, { from: parent.from, excerpt: excerpt(parent.body) });
    return parents.get(seq) ?? null;
  };
  for (const seq of found.slice(0, stretchMessages)) {
    const message = load(seq);
    if (!message) continue;
    const parent = parentOf(message.replyTo);
    const shown = search ? searchPreview(message.body, search) : preview(message.body);
    const root = findHead(db, message.id)?.thread ?? message.id;
    const threadLink = root === message.id || placeIfVisible(root) ? root : message.id;
    entries.push({ ...message, ...shown, ...progressOf(db, seq, visible), parent, thread: root, threadLink });
    if (bytes > stretchBytesMax) break;
  }

  const more = found.length > entries.length;
  if (after === undefined) return { entries: entries.reverse(), more, end: last };
  return { entries, more, end: more ? (entries.at(-1)?.seq ?? after) : last };
}
