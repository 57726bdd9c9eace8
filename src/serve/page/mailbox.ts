/** One person's conversations and pending mail. It reads only rooms, and what they sent or are owed. */
import { listItemsMax } from "../../hub/limits.ts";
import { rooms } from "../../hub/local/directory.ts";
import { loadMessage } from "../../hub/local/messages.ts";
import { findName } from "../../hub/local/names.ts";
import { lastSeq } from "../../hub/local/queue.ts";
import { lastRevival } from "../../hub/local/receipts.ts";
import { mentionsIn, resolveMention, sameName } from "../../hub/names.ts";
import { needNoticeEnd } from "../../needs/list.ts";
import type { Database } from "../../store/database.ts";
import { iso } from "../../time.ts";
import { excerpt } from "./preview.ts";
import type { Call, Conversation } from "./shapes.ts";

/**
 * Takes the member as value 1. `c` is the conversation: the room, or else the sender. A need's notice is left out, since
 * the page has the need itself for as long as that lasts.
 */
const pendingMail = `receipts r INDEXED BY receipts_pending CROSS JOIN messages m USING (seq)
  CROSS JOIN names t ON t.id = m.target CROSS JOIN names c ON c.id = iif(t.kind = 'room', m.target, m.sender)
  WHERE r.member = ?1 AND r.state = 0 AND NOT (c.kind = 'system' AND m.body LIKE '%${needNoticeEnd}')`;

interface Group {
  name: string;
  kind: Conversation["kind"];
  count: number;
  first: number;
  last: number;
  since: number;
}

const groupColumns = "c.name, c.kind, count(*) AS count, min(m.seq) AS first, max(m.seq) AS last, min(m.at) AS since";

/** The oldest of a conversation's pending mail, up to a place: as much as one request can mark. */
export function unreadIds(
  db: Database,
  member: number,
  { name, through }: { name: string; through: number },
): string[] {
  const sql = `SELECT m.id FROM ${pendingMail} AND c.name = ?2 AND r.seq <= ?3 ORDER BY r.seq LIMIT ${listItemsMax}`;
  return db.all<{ id: string }>(sql, member, name, through).map(({ id }) => id);
}

export class Mailbox {
  /** Pending room posts that mention the member or answer them. Kept so that each body is searched only once. */
  #calls: number[] = [];
  #searched = 0;
  #revived = 0;
  /** The place of the last direct message to or from each other name. No index has senders, so it is kept. */
  readonly #correspondents = new Map<number, number>();
  #listed = 0;

  constructor(
    private readonly db: Database,
    private readonly member: { id: number; name: string },
  ) {}

  #mentions(seq: number): boolean {
    const isMine = (spelling: string) => sameName(spelling, this.member.name);
    return mentionsIn(loadMessage(this.db, seq)?.body ?? "").some((mention) => resolveMention(mention, isMine));
  }

  #roomCalls(newest: number): Group[] {
    const { db, member } = this;
    const revived = lastRevival(db, member.id);
    // Mail that was made pending again may have been searched already, so start again.
    if (revived > this.#revived) [this.#calls, this.#searched, this.#revived] = [[], 0, revived];
    const fresh = db.all<{ seq: number; answers: number }>(
      `SELECT m.seq, EXISTS (SELECT 1 FROM messages p WHERE p.id = m.reply_to AND p.sender = ?1) AS answers
       FROM ${pendingMail} AND r.seq > ?2 AND t.kind = 'room' AND (answers OR instr(lower(m.body), lower(?3)))`,
      member.id,
      this.#searched,
      `@${member.name}`,
    );
    this.#searched = Math.max(this.#searched, newest);
    for (const { seq, answers } of fresh) if (answers || this.#mentions(seq)) this.#calls.push(seq);
    const groups = db.all<Group & { seqs: string }>(
      `SELECT ${groupColumns}, json_group_array(m.seq) AS seqs FROM ${pendingMail}
       AND r.seq IN (SELECT value FROM json_each(?2)) GROUP BY c.id ORDER BY first`,
      member.id,
      JSON.stringify(this.#calls),
    );
    this.#calls = groups.flatMap(({ seqs }) => JSON.parse(seqs) as number[]);
    return groups;
  }

  #call({ name, kind, count, first, since }: Group): Call {
    const { from = name, body = "" } = loadMessage(this.db, first) ?? {};
    const why = kind === "room" ? "asks" : "wrote";
    return { name, from, why, count, excerpt: excerpt(body), since: iso(since), at: first };
  }

  /** Every room, and every name that the member has exchanged mail with. */
  #known(): Pick<Conversation, "name" | "kind" | "last">[] {
    const { db, member } = this;
    const fresh = db.all<{ other: number; last: number }>(
      `SELECT iif(sender = ?1, target, sender) AS other, max(seq) AS last FROM messages
       WHERE seq > ?2 AND (sender = ?1 OR +target = ?1) GROUP BY other`,
      member.id,
      this.#listed,
    );
    this.#listed = lastSeq(db);
    for (const { other, last } of fresh) this.#correspondents.set(other, last);
    const sql = `SELECT id, name, kind, iif(kind = 'room', (SELECT coalesce(max(seq), 0) FROM messages WHERE target = n.id), NULL) AS last
      FROM names n WHERE NOT removed`;
    return db
      .all<{ id: number; name: string; kind: Conversation["kind"]; last: number | null }>(sql)
      .flatMap(({ id, name, kind, last: posted }) => {
        const last = posted ?? this.#correspondents.get(id);
        return last === undefined ? [] : { name, kind, last };
      });
  }

  /** Call it inside a snapshot. */
  read(): { conversations: Conversation[]; calls: Call[] } {
    const { db, member } = this;
    const groups = db.all<Group>(
      `SELECT ${groupColumns} FROM ${pendingMail} GROUP BY c.name ORDER BY first`,
      member.id,
    );
    const members = new Map(rooms(db).map((room) => [room.name, room.members]));
    const known = this.#known();
    const others = groups.filter((group) => !known.some(({ name }) => sameName(name, group.name)));
    const conversations = [...known, ...others].map(({ name, kind, last }) => {
      const { count = 0, first = null } = groups.find((group) => sameName(group.name, name)) ?? {};
      return { name, kind, last, removed: !findName(db, name), members: members.get(name) ?? [], unread: count, first };
    });
    const newest = groups.reduce((most, { last }) => Math.max(most, last), 0);
    const direct = groups.filter(({ kind }) => kind !== "room");
    return { conversations, calls: [...direct, ...this.#roomCalls(newest)].map((group) => this.#call(group)) };
  }
}
