/** One local commit of changes from the stream. Applying any of them again changes nothing. */
import { resultCode } from "#runtime/sqlite";
import { errorMessage } from "../../errors.ts";
import { hopsMax, loopNotice } from "../../hub/local/hops.ts";
import type { Parts } from "../../hub/local/parts.ts";
import { tellPeople } from "../../hub/local/send.ts";
import { afterEcho, afterRemoval } from "../../hub/tasks/consequences.ts";
import type { TaskEvent } from "../../hub/tasks/events.ts";
import { hasTasks } from "../../hub/tasks/glance.ts";
import { Ledger } from "../../hub/tasks/ledger.ts";
import { unsynced } from "../../store/database.ts";
import type { Change, Machine } from "../changes.ts";
import { type Opened, seal } from "../envelope.ts";
import { makeRoom } from "../gaps.ts";
import { noteHome } from "../presence.ts";
import { lastProblem, problemsSince } from "../problems.ts";
import { isCatchingUp, type LinkRow } from "../state.ts";
import { applyFact, settleWaiting } from "./directory.ts";
import { applyMessage, applyReceipt, ConflictError } from "./mail.ts";
import { applyTaskEvent } from "./tasks.ts";

const sqliteConstraint = 19;

/** No machine counts this far. One that followed a stamp at the wire's limit could never send another. */
const followedStampMax = 2 ** 51;

/** Anything else is the store's trouble, and the change is tried again. */
const isChangesFault = (error: unknown) => error instanceof ConflictError || resultCode(error) === sqliteConstraint;

export class Transaction {
  readonly #notices: string[] = [];
  readonly #homes = new Map<string, Machine>();
  readonly #echoes: TaskEvent[] = [];
  readonly #own: string;
  readonly #catchingUp: boolean;
  #stamp = 0;
  /** The members whose mail has changed. */
  readonly owed = new Set<number>();
  /** Any reader may have something to look at. */
  stirred = false;

  constructor(
    private readonly parts: Parts,
    private readonly careful: boolean,
  ) {
    const { machine, cursor, joined } = parts.db.get("SELECT machine, cursor, joined FROM link") as LinkRow;
    this.#own = machine;
    this.#catchingUp = cursor < (joined ?? 0);
  }

  #one(change: Change, machine: Machine, seq: number): void {
    const { db, config } = this.parts;
    if (change.type === "ask") {
      // What was asked before this machine joined has been answered by others.
      db.run("UPDATE link SET asked = 1 WHERE machine != ? AND joined < ?", machine.id, seq);
    } else if (change.type === "receipt") {
      for (const { id } of applyReceipt(db, change.id, change)) this.owed.add(id);
    } else if (change.type === "task") {
      if (applyTaskEvent(db, change, seq, machine.id === this.#own)) this.#echoes.push(change.event);
    } else if (change.type === "message") {
      const { sender, owed } = applyMessage(db, change, machine.id === this.#own);
      for (const { id } of owed) this.owed.add(id);
      if (!sender) return;
      this.#homes.set(sender.name, machine);
      // Mail in a loop is held back on its agent's machine, so that is where people are told from.
      const notice = loopNotice(db, hopsMax(config), change.hops, { ...sender, loop_told: 0 }, owed);
      if (notice) this.#notices.push(notice);
    } else {
      if (change.stamp <= followedStampMax) this.#stamp = Math.max(this.#stamp, change.stamp);
      if (!applyFact(db, change)) return;
      this.stirred = true;
      if (change.type === "member") this.#homes.set(change.name, machine);
    }
  }

  /** Applies the envelope at `seq` in the stream. Gives what could not be, for the caller to set aside. */
  apply({ machine, changes, refused }: Opened, seq = 0): Opened["refused"] {
    if (!machine) return refused;
    const failed = changes.flatMap((change) => {
      try {
        if (this.careful) this.parts.db.part(() => this.#one(change, machine, seq));
        else this.#one(change, machine, seq);
        return [];
      } catch (error) {
        if (!this.careful || !isChangesFault(error)) throw error;
        return { reason: errorMessage(error), bytes: seal(machine, [change]) };
      }
    });
    this.#followEchoes();
    return [...refused, ...failed];
  }

  #changeTasks(work: (ledger: Ledger) => void): void {
    const ledger = new Ledger(this.parts);
    work(ledger);
    for (const id of ledger.owed) this.owed.add(id);
  }

  /** Before the next entry is in view, or the machine that made that one would do the same. */
  #followEchoes(): void {
    if (this.#echoes.length === 0) return;
    this.parts.db.run("UPDATE link SET applying = 0");
    for (const event of this.#echoes.splice(0)) this.#changeTasks((ledger) => afterEcho(ledger, event));
    this.parts.db.run("UPDATE link SET applying = 1");
  }

  finish(): void {
    const { db } = this.parts;
    if (this.#catchingUp && !isCatchingUp(db)) {
      settleWaiting(db);
      this.stirred = true;
    }
    db.run("UPDATE link SET applying = 0, clock = max(clock, ?)", this.#stamp);
    for (const [name, machine] of this.#homes) if (machine.id !== this.#own) noteHome(db, name, machine);
    for (const notice of this.#notices) for (const { id } of tellPeople(db, notice)) this.owed.add(id);
    // Whoever removed a name may not have known of all its tasks, or may be an older Belay.
    if (this.stirred && hasTasks(db) && !isCatchingUp(db)) this.#changeTasks((ledger) => afterRemoval(ledger, true));
  }
}

/** Runs `work` with the triggers that queue changes switched off. Gives the problems that it met. */
export async function transact(parts: Parts, work: (transaction: Transaction) => void): Promise<string[]> {
  const { db, bell } = parts;
  const attempt = (careful: boolean) => {
    const before = lastProblem(db);
    const transaction = new Transaction(parts, careful);
    db.run("UPDATE link SET applying = 1");
    work(transaction);
    transaction.finish();
    const met = problemsSince(db, before);
    if (met.length > 0) met.push(...makeRoom(db));
    const owed = transaction.stirred || met.length > 0 ? undefined : transaction.owed;
    return { owed, met };
  };
  let outcome: ReturnType<typeof attempt>;
  try {
    outcome = await db.write(() => attempt(false), unsynced);
  } catch (error) {
    if (!isChangesFault(error)) throw error;
    // A savepoint for each change is dear, so that is paid for only once one has failed.
    outcome = await db.write(() => attempt(true), unsynced);
  }
  bell.ring(outcome.owed);
  return outcome.met;
}
