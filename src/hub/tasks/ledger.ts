/** One transaction's changes to tasks: each event, and the mail that announces it. */
import type { Database } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import { newMessageId } from "../ids.ts";
import { findName, type NameRow, systemSender } from "../local/names.ts";
import type { Parts } from "../local/parts.ts";
import { post } from "../local/send.ts";
import { systemName } from "../names.ts";
import type { Details, TaskEvent } from "./events.ts";
import type { Replayed, TaskSnapshot } from "./rules.ts";
import { insertEvent, isTeamTask, prepareTasks, queueEvent } from "./store.ts";
import { named } from "./wording.ts";

/** With no `actor`, it is Belay's own doing. */
export function eventOn(task: TaskSnapshot | undefined, details: Details, actor?: Pick<NameRow, "name" | "human">) {
  const id = newMessageId();
  const [by, person] = [actor?.name ?? systemName, Boolean(actor?.human)];
  return {
    id,
    task: task?.added.id ?? id,
    at: wallMs(),
    by,
    person,
    was: task?.owner ?? null,
    ...details,
  } as TaskEvent;
}

export class Ledger {
  readonly db: Database;
  /** The members whose bells to ring after the commit. */
  readonly owed = new Set<number>();

  /** Only inside a write. */
  constructor(readonly parts: Parts) {
    this.db = parts.db;
    prepareTasks(this.db);
  }

  /** Call it before `mail`, so that no machine gets the mail without the task. Gives the task as it then stands. */
  record(event: TaskEvent): Replayed {
    if (isTeamTask(this.db, event.task)) queueEvent(this.db, event);
    return insertEvent(this.db, event, { here: true, place: null }) as Replayed;
  }

  members(names: (string | null)[]): NameRow[] {
    const rows = names
      .flatMap((name) => (name && findName(this.db, name)) || [])
      .filter(({ kind }) => kind === "member");
    return [...new Map(rows.map((row) => [row.id, row])).values()];
  }

  /** For the loop guard, Belay's own mail counts as one hop after the agents' last message about the task. */
  #hopsAfter({ added }: TaskSnapshot): number {
    const sql = `SELECT m.hops FROM task_events e JOIN messages m USING (id)
      WHERE e.task IN (SELECT value FROM json_each(?)) AND e.kind NOT IN ('offer', 'notice') ORDER BY e.n DESC LIMIT 1`;
    return (this.db.get<{ hops: number }>(sql, JSON.stringify([added.id, ...added.waits]))?.hops ?? 0) + 1;
  }

  /** Sends an event's mail, in the task's thread. It is from whoever acted, or else from `signer` or Belay. */
  mail(task: TaskSnapshot, event: TaskEvent, letter: { to: NameRow; owed: NameRow[]; body: string; signer?: string }) {
    const [actor] = this.members([event.by]);
    const sender = actor ?? this.members([letter.signer ?? null])[0] ?? systemSender(this.db);
    const parent = event.kind === "add" ? undefined : { id: event.task, thread: null };
    const hops = actor ? undefined : this.#hopsAfter(task);
    const content = { id: event.id, body: letter.body, parent, hops };
    const { owed } = post(this.db, this.parts.config, sender, letter.to, letter.owed, content);
    for (const { id } of owed) this.owed.add(id);
  }

  /** As `mail`, to those of these names that exist, apart from whoever acted. */
  tell(task: TaskSnapshot, event: TaskEvent, names: (string | null)[], body: string): void {
    const owed = this.members(names).filter(({ name }) => name !== event.by);
    if (owed[0]) this.mail(task, event, { to: owed[0], owed, body });
  }

  /** Adds to the history and tells the asker, and `others`, unless that was done for this key. Gives whether it did. */
  notice(task: Replayed, key: string, text: string, others: (string | null)[] = [], actor?: NameRow): boolean {
    if (task.history.some(({ event }) => event.kind === "notice" && event.key === key)) return false;
    const event = eventOn(task, { kind: "notice", key, text }, actor);
    this.tell(this.record(event), event, [task.added.by, ...others], `${named(task)} ${text}`);
    return true;
  }
}

/** Runs `work` as one synced transaction, and then wakes whoever it left mail for. */
export async function changeTasks<Result>(parts: Parts, work: (ledger: Ledger) => Result): Promise<Result> {
  const { result, owed } = await parts.db.write(() => {
    const ledger = new Ledger(parts);
    return { result: work(ledger), owed: ledger.owed };
  });
  parts.bell.ring(owed);
  return result;
}
