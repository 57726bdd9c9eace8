/** One person's pending mail, summed up by conversation. It reads only what was sent or is owed to them. */
import { iso, loadMessage } from "../../hub/local/messages.ts";
import { lastRevival } from "../../hub/local/receipts.ts";
import { mentionsIn, resolveMention, sameName } from "../../hub/names.ts";
import type { Database } from "../../store/database.ts";
import { excerpt } from "./preview.ts";
import type { Need, Unread } from "./shapes.ts";

/** How many of the latest direct messages decide who is listed as a correspondent. */
const recentMessages = 500;

/** Takes the member as value 1. `c` is the conversation: the room, or else the sender. */
const pendingMail = `receipts r INDEXED BY receipts_pending CROSS JOIN messages m USING (seq)
  CROSS JOIN names t ON t.id = m.target CROSS JOIN names c ON c.id = iif(t.kind = 'room', m.target, m.sender)
  WHERE r.member = ?1 AND r.state = 0`;

interface Group extends Unread {
  kind: string;
  last: number;
  since: number;
}

const groupColumns = "c.name, c.kind, count(*) AS count, min(m.seq) AS first, max(m.seq) AS last, min(m.at) AS since";

export class Mailbox {
  /** Pending room posts that mention the member or answer them. Kept so that each body is searched only once. */
  #calls: number[] = [];
  #searched = 0;
  #revived = 0;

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
    // What is made pending again lies behind the place that the search has reached.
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

  #need({ name, kind, count, first, since }: Group): Need {
    const message = loadMessage(this.db, first);
    const what = kind === "room" ? `${message?.from} asks for you` : kind === "system" ? "a notice" : "wrote to you";
    const more = count > 1 ? ` (+${count - 1})` : "";
    return {
      name,
      cause: "mail",
      what: what + more,
      detail: excerpt(message?.body ?? ""),
      since: iso(since),
      at: first,
    };
  }

  /** Call it inside a snapshot. */
  read(): { unread: Unread[]; correspondents: string[]; needs: Need[] } {
    const { db, member } = this;
    const groups = db.all<Group>(
      `SELECT ${groupColumns} FROM ${pendingMail} GROUP BY c.name ORDER BY first`,
      member.id,
    );
    const direct = groups.filter(({ kind }) => kind !== "room");
    const recent = db.all<{ name: string }>(
      `SELECT name FROM names WHERE NOT removed
       AND id IN (SELECT sender FROM messages WHERE target = ? ORDER BY seq DESC LIMIT ?)`,
      member.id,
      recentMessages,
    );
    const newest = groups.reduce((most, { last }) => Math.max(most, last), 0);
    return {
      unread: groups.map(({ name, count, first }) => ({ name, count, first })),
      correspondents: [...new Set([...direct, ...recent].map(({ name }) => name))].sort((a, b) => a.localeCompare(b)),
      needs: [...direct, ...this.#roomCalls(newest)].map((group) => this.#need(group)),
    };
  }
}
