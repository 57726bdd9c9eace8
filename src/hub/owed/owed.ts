/** What is owed: each unclosed task, and each question for whose reply a `send --wait` is waiting. */
import { endsWithFinal } from "../local/claims.ts";
import type { Parts } from "../local/parts.ts";
import { visibility } from "../local/visible.ts";
import { mentionsIn, resolveMention, sameName } from "../names.ts";
import { hasTasks, unclosedTasks } from "../tasks/glance.ts";

/** Enough of its text to recognise it. */
const startCharacters = 200;

export interface Owed {
  id: string;
  kind: "task" | "question";
  from: string;
  /** A name or a room. */
  to: string;
  /** Null while it is nobody's in particular. */
  owner: string | null;
  /** `taken` once its owner has it. */
  state: "blocked" | "open" | "taken";
  after: string[];
  /** The start of its text. */
  text: string;
  /** A command of its asker's is waiting for it now. */
  awaited: boolean;
}

export interface StoredOwed extends Owed {
  /** The message that last handed it over, and the agent-to-agent steps behind that. */
  mail: string;
  hops: number;
  seq: number;
  /** Its asker will take its owner's final text for the reply. */
  orFinal: boolean;
}

interface Wait extends Pick<StoredOwed, "id" | "from" | "to" | "text" | "hops" | "seq"> {
  holder: number;
  orFinal: number;
  answered: number;
}

function liveWaits({ db, holders }: Parts): Wait[] {
  const sql = `SELECT m.id, a.name AS "from", t.name AS "to", substr(m.body, 1, ${startCharacters}) AS text, m.hops, m.seq,
      c.holder, c.sender = ${endsWithFinal} AS orFinal, EXISTS (SELECT 1 FROM messages r CROSS JOIN receipts p USING (seq)
        WHERE r.thread = coalesce(m.thread, m.id) AND r.reply_to = m.id AND p.member = c.member) AS answered
    FROM claims c CROSS JOIN messages m ON m.id = c.awaited JOIN names a ON a.id = c.member JOIN names t ON t.id = m.target
    WHERE m.sender = c.member ORDER BY m.seq`;
  return db.all<Wait>(sql).filter(({ holder }) => holders.isAlive(holder));
}

/** In a room, the reply is owed by the only member that got the question, or else by the first that it mentions. */
function question({ db }: Parts, { holder, answered, ...wait }: Wait): StoredOwed {
  const sql = "SELECT n.name, r.state FROM receipts r JOIN names n ON n.id = r.member WHERE r.seq = ?";
  const readers = db.all<{ name: string; state: number }>(sql, wait.seq);
  const reader = (name: string) => readers.find((it) => sameName(it.name, name));
  const mentioned = () => mentionsIn(wait.text).flatMap((word) => resolveMention(word, reader) ?? []);
  const owner = reader(wait.to) ?? (readers.length === 1 ? readers : mentioned())[0];
  return {
    ...wait,
    kind: "question",
    owner: owner?.name ?? null,
    state: owner?.state ? "taken" : "open",
    after: [],
    awaited: true,
    mail: wait.id,
    orFinal: Boolean(wait.orFinal),
  };
}

function tasks({ db }: Parts, waits: Wait[], name: string | undefined): StoredOwed[] {
  if (!hasTasks(db)) return [];
  const sql = `SELECT t.id, asker AS "from", t.target AS "to", owner, after, coalesce(mail, t.id) AS mail,
      iif(state = 'open' AND delivered_at NOT NULL, 'taken', state) AS state,
      coalesce((SELECT substr(body, 1, ${startCharacters}) FROM messages WHERE id = t.id), '') AS text,
      coalesce((SELECT hops FROM messages WHERE id = mail), 0) AS hops,
      coalesce((SELECT seq FROM messages WHERE id = coalesce(mail, t.id)), 0) AS seq
    FROM ${unclosedTasks} AND (?1 IS NULL OR asker = ?1 OR owner = ?1) ORDER BY n`;
  const awaited = new Set(waits.map(({ id }) => id));
  return db.all<Omit<StoredOwed, "after"> & { after: string }>(sql, name ?? null).map((row) => ({
    ...row,
    kind: "task",
    after: row.after.split(" ").filter(Boolean),
    awaited: awaited.has(row.id),
    orFinal: false,
  }));
}

/** With a name, only what it asked for or owes. A `viewer` gets only that of which it may see the mail. */
export function listOwed(parts: Parts, { name, viewer }: { name?: string; viewer?: string } = {}): StoredOwed[] {
  const { db } = parts;
  return db.snapshot(() => {
    const waits = liveWaits(parts);
    const isTask = ({ id }: Wait) => hasTasks(db) && db.get("SELECT 1 FROM tasks WHERE id = ?", id);
    const questions = waits.filter((wait) => !wait.answered && !isTask(wait)).map((wait) => question(parts, wait));
    const isParty = ({ from, owner }: Owed) => !name || sameName(from, name) || sameName(owner, name);
    const visible = visibility(db, viewer);
    return [...tasks(parts, waits, name), ...questions.filter(isParty)].filter(
      ({ from, seq }) => sameName(from, viewer) || visible(seq),
    );
  });
}
