/** The changes that this machine has made and JetStream has yet to acknowledge. */
import { safeParse } from "valibot";
import { orUndefined } from "../errors.ts";
import { batchBytesMax } from "../hub/limits.ts";
import { loadMessage, receiptStates } from "../hub/local/messages.ts";
import { eachInTurns } from "../hub/local/upkeep.ts";
import { takeMsMax } from "../hub/tasks/limits.ts";
import { type Database, unsynced } from "../store/database.ts";
import { isShared } from "../store/link-schema.ts";
import { wallMs } from "../time.ts";
import { resendTask, teamTasks } from "./apply/tasks.ts";
import { Change, describeIssue } from "./changes.ts";
import { noteProblem, trimProblems } from "./problems.ts";

/** With the limit on bytes, keeps one batch quick for the other machines to apply. */
const batchChangesMax = 500;

interface Row {
  n: number;
  about: string;
  seq: number;
  name: string;
  member: string;
  value: string;
  stamp: number;
}

/** Names one row of `link_facts`. */
export type FactKey = Pick<Row, "name" | "about" | "member">;

export interface Batch {
  /** Its last place in the queue. */
  last: number;
  changes: Change[];
  /** What no machine would accept. Only a hand or a sandbox can have stored it. */
  refused: { reason: string; change: unknown }[];
}

function messageChange(db: Database, seq: number) {
  const message = loadMessage(db, seq);
  if (!message) return undefined;
  const rest = db.get<object>("SELECT at, thread, key, hops FROM messages WHERE seq = +?", seq);
  const receipts = db.all<{ name: string; state: number; round: number }>(
    `SELECT n.name, r.state, coalesce(o.round, 0) AS round FROM receipts r JOIN names n ON n.id = r.member
     LEFT JOIN link_rounds o ON o.id = ? AND o.member = n.name WHERE r.seq = +?`,
    message.id,
    seq,
  );
  const marks = receipts.map((receipt) => ({ ...receipt, state: receiptStates[receipt.state] }));
  return { type: "message", ...message, ...rest, receipts: marks };
}

function taskChange(json: string) {
  const change = { type: "task", ...orUndefined(() => JSON.parse(json)) };
  // Its taker has been killed, since one that gives up withdraws it. It must not win a task hours later.
  const contested = change.event?.kind === "take" && change.event.was === null && !change.place;
  return contested && wallMs() - change.event.at > takeMsMax ? undefined : change;
}

function changeOf(db: Database, { about, seq, name, member, value, stamp }: Row): object | undefined {
  if (about === "message") return messageChange(db, seq);
  if (about === "task") return taskChange(value);
  if (about === "receipt") return { type: about, id: name, name: member, state: value, round: stamp };
  return { type: about, name, member, value, stamp };
}

export function queueLength(db: Database): number {
  return db.get<{ length: number }>("SELECT count(*) AS length FROM link_queue")?.length ?? 0;
}

/** When the oldest change in the queue was made. */
export function oldestQueued(db: Database): number | undefined {
  return db.get<{ at: number }>("SELECT at FROM link_queue ORDER BY n LIMIT 1")?.at;
}

export function nextBatch(db: Database): Batch | undefined {
  return db.snapshot(() => readBatch(db));
}

function readBatch(db: Database): Batch | undefined {
  const rows = db.all<Row>("SELECT * FROM link_queue ORDER BY n LIMIT +?", batchChangesMax);
  if (rows.length === 0) return undefined;
  const batch: Batch = { last: 0, changes: [], refused: [] };
  let size = 0;
  for (const row of rows) {
    if (size > batchBytesMax) break;
    batch.last = row.n;
    const change = changeOf(db, row);
    if (!change) continue;
    size += JSON.stringify(change).length;
    const checked = safeParse(Change, change);
    if (checked.success) batch.changes.push(checked.output);
    else batch.refused.push({ reason: describeIssue(checked.issues), change });
  }
  return batch;
}

/** Call it inside a write, once JetStream has acknowledged the batch. Gives what to warn of. */
export function dequeue(db: Database, { last, refused }: Batch): string[] {
  db.run("DELETE FROM link_queue WHERE n <= ?", last);
  const warnings = refused.map(({ reason, change }) =>
    noteProblem(db, "unsent", `a change made here was not sent: ${reason}`, Buffer.from(JSON.stringify(change))),
  );
  if (refused.length > 0) trimProblems(db, "unsent");
  return warnings;
}

export function askTeam(db: Database): void {
  db.run("INSERT INTO link_queue (about) SELECT 'ask' WHERE NOT EXISTS (SELECT 1 FROM link_queue WHERE about = 'ask')");
}

/** `link.asked` while an answer is being queued. Another ask sets it back to 1, and a kill leaves it set. */
const answering = 2;

/** For a machine that has missed changes: all names and rooms, the unclosed tasks, and all mail that someone is still owed. */
export async function answerAsk(db: Database): Promise<void> {
  await db.write(() => db.run("UPDATE link SET asked = ?", answering), unsynced);
  // Removals go first, so that no name seems for a moment to be both a member and a room.
  const facts = db.all<FactKey>(
    "SELECT name, about, member FROM link_facts ORDER BY about NOT LIKE '%moved', about NOT IN ('member', 'room')",
  );
  const say = `INSERT INTO link_queue (about, name, member, value, stamp) SELECT about, name, member, value, stamp
    FROM link_facts WHERE name = ? AND about = ? AND member = ?`;
  await eachInTurns(db, facts, ({ name, about, member }) => db.run(say, name, about, member));
  await eachInTurns(db, teamTasks(db), (id) => resendTask(db, id));
  const owed = db.all<{ seq: number }>(
    `SELECT DISTINCT seq FROM receipts r WHERE state = 0 AND ${isShared("r.seq")} ORDER BY seq`,
  );
  await eachInTurns(db, owed, ({ seq }) => db.run("INSERT INTO link_queue (about, seq) VALUES ('message', ?)", seq));
  await db.write(() => db.run("UPDATE link SET asked = 0 WHERE asked = ?", answering), unsynced);
}
