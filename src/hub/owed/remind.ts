/** An agent that ends a turn owing something is reminded once. If it still owes it a turn later, its asker is told. */
import type { Actor } from "../hub.ts";
import { newMessageId } from "../ids.ts";
import { finalCharactersMax } from "../limits.ts";
import { hopsMax } from "../local/hops.ts";
import { findName, memberOf, type NameRow, systemSender } from "../local/names.ts";
import type { Parts } from "../local/parts.ts";
import { hasWaking } from "../local/queue.ts";
import { post, send } from "../local/send.ts";
import { sameName, systemName } from "../names.ts";
import { Ledger } from "../tasks/ledger.ts";
import { findTask } from "../tasks/store.ts";
import { titleOf } from "../tasks/wording.ts";
import { listOwed, type StoredOwed } from "./owed.ts";
import { silenceOn } from "./silence.ts";

const keyOf = (step: "reminder" | "silence", { mail }: StoredOwed, owner: NameRow) => `${step} ${mail} ${owner.name}`;

/** The `seq` of Belay's own message with this key, if it has sent one. */
function seqOfSent({ db }: Parts, key: string): number | undefined {
  const sql = "SELECT seq FROM messages WHERE sender = +? AND key = +?";
  return db.get<{ seq: number }>(sql, findName(db, systemName)?.id ?? 0, key)?.seq;
}

/** It was handed over, but waits in the host's own queue. */
function isQueued({ db }: Parts, seq: number, { id }: NameRow): boolean {
  const sql = `SELECT 1 FROM receipts WHERE seq = ?1 AND member = ?2 AND state = 1 AND EXISTS (
    SELECT 1 FROM offers WHERE member = ?2 AND seq = ?1 AND open AND via IN ('wake', 'monitor'))`;
  return db.get(sql, seq, id) !== undefined;
}

function wasRead(parts: Parts, seq: number, me: NameRow): boolean {
  const sql = "SELECT 1 FROM receipts WHERE seq = ? AND member = ? AND state IN (1, 2)";
  return parts.db.get(sql, seq, me.id) !== undefined && !isQueued(parts, seq, me);
}

function wasTold(parts: Parts, owed: StoredOwed, owner: NameRow): boolean {
  const key = keyOf("silence", owed, owner);
  if (owed.kind === "question") return seqOfSent(parts, key) !== undefined;
  return parts.db.get("SELECT 1 FROM task_events WHERE key = +? AND kind = 'notice'", key) !== undefined;
}

function dueSteps(parts: Parts, me: NameRow) {
  const all = listOwed(parts, { name: me.name });
  const isMine = ({ owner }: StoredOwed) => sameName(owner, me.name);
  // No reminder while it waits for others or has unread mail, since either will give it another turn.
  if (!all.every(isMine) || hasWaking(parts.db, me.id, hopsMax(parts.config))) return [];
  if (all.some(({ seq }) => isQueued(parts, seq, me))) return [];
  return all
    .filter(({ state }) => state === "taken")
    .flatMap((owed) => {
      const reminder = seqOfSent(parts, keyOf("reminder", owed, me));
      if (reminder === undefined) return { owed, step: "reminder" };
      return wasRead(parts, reminder, me) && !wasTold(parts, owed, me) ? { owed, step: "silence" } : [];
    });
}

function reminderOf({ id, kind, from, text }: StoredOwed, belay: string): string {
  const what =
    kind === "task"
      ? `Task ${id} from ${from} ("${titleOf(text)}") is still yours. Finish it and run: ${belay} task done ${id} 'RESULT', or run: ${belay} task fail ${id} 'WHY'.`
      : `${from} is waiting for your reply to ${id} ("${titleOf(text)}"). Run: ${belay} send ${from} 'TEXT' --reply-to ${id}.`;
  return `${what} This is the only reminder. If you end this turn without that, your final text will be sent to ${from}.`;
}

/** Gives the ids of the members that have new mail, as `tellAsker` does. */
function sendAsBelay(parts: Parts, to: NameRow | undefined, { hops }: StoredOwed, key: string, body: string): number[] {
  const { db, config } = parts;
  const content = { id: newMessageId(), key, body, hops: hops + 1 };
  return to ? post(db, config, systemSender(db), to, [to], content).owed.map(({ id }) => id) : [];
}

function tellAsker(parts: Parts, owed: StoredOwed, me: NameRow, final: string | undefined): number[] {
  const { db, config } = parts;
  const { id, kind, from, text, orFinal } = owed;
  const key = keyOf("silence", owed, me);
  const words = final ? ` Its final text: ${final}` : "";
  if (kind === "task") {
    const [ledger, task] = [new Ledger(parts), findTask(db, id)];
    if (task) ledger.notice(task, key, `is still open, and ${me.name} has stopped though it was reminded.${words}`);
    return [...ledger.owed];
  }
  if (orFinal && final)
    return send(db, config, { name: me.name }, { to: from, body: final, replyTo: id }).owed.map(({ id }) => id);
  // It is not sent as a reply, which would end the asker's wait.
  const news = `${me.name} ${silenceOn(id)} ("${titleOf(text)}"), though it was reminded.`;
  return sendAsBelay(parts, findName(db, from), owed, key, news + words);
}

/** `final` is given only for a reminded turn. `belay` is how the agent runs Belay. Gives whether it was reminded. */
export async function endTurn(
  parts: Parts,
  actor: Actor,
  { final, belay = "belay" }: { final?: string; belay?: string },
) {
  const { db } = parts;
  if (dueSteps(parts, memberOf(db, actor)).length === 0) return false;
  const said = final?.slice(0, finalCharactersMax).toWellFormed().trim();
  const { recipients, reminded } = await db.write(() => {
    const me = memberOf(db, actor);
    const steps = dueSteps(parts, me);
    return {
      reminded: steps.some(({ step }) => step === "reminder"),
      recipients: steps.flatMap(({ owed, step }) =>
        step === "reminder"
          ? sendAsBelay(parts, me, owed, keyOf(step, owed, me), reminderOf(owed, belay))
          : tellAsker(parts, owed, me, said),
      ),
    };
  });
  parts.bell.ring(recipients);
  return reminded;
}
