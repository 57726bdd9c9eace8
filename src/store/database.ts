import { connect } from "#runtime/sqlite";
import type { SqlConnection, SqlStatement, SqlValue } from "../runtime/contract.ts";
import { LockQueue } from "./waiting.ts";

export interface WriteOptions {
  /** Without it, a power cut may undo the commit but cannot damage the store. */
  synced?: boolean;
  /** Ends the wait for the lock. */
  signal?: AbortSignal | undefined;
}

/** For a `write` of what is safe to do again after a power cut. */
export const unsynced = { synced: false };

/** No writer holds up a read of an open store. Only the mending of the log's index after a crash does. */
const readWaitMsMax = 250;

/** One SQLite connection, the same on every runtime. */
export class Database {
  readonly #connection: SqlConnection;
  readonly #statements = new Map<string, SqlStatement>();
  readonly #queue: LockQueue;
  #writing = false;
  #synced: boolean | undefined;

  constructor(readonly path: string) {
    this.#connection = connect(path);
    this.#queue = new LockQueue(path);
    // On macOS a plain sync leaves the data in the drive's cache. Elsewhere `fullfsync` changes nothing.
    this.exec("PRAGMA fullfsync = ON");
  }

  #prepare(sql: string): SqlStatement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#connection.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  exec(sql: string): void {
    this.#connection.exec(sql);
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return (this.#prepare(sql).get(...values) ?? undefined) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#prepare(sql).all(...values) as Row[];
  }

  #change(sql: string, values: SqlValue[]) {
    if (!this.#writing) throw new Error(`a change must be inside Database.write: ${sql}`);
    return this.#prepare(sql).run(...values);
  }

  /** Only inside `write`. Gives the count of rows changed. */
  run(sql: string, ...values: SqlValue[]): number {
    return Number(this.#change(sql, values).changes);
  }

  /** Only inside `write`. Gives the new row's id. */
  insert(sql: string, ...values: SqlValue[]): number {
    return Number(this.#change(sql, values).lastInsertRowid);
  }

  /** For what needs a lock outside a transaction, as the first read does. `work` is repeated until it gets it. */
  whenFree<Result>(work: () => Result, signal?: AbortSignal): Promise<Result> {
    if (this.#writing) throw new Error("inside Database.write, use Database.part");
    return this.#queue.run(() => {
      this.exec("PRAGMA busy_timeout = 0");
      try {
        return work();
      } finally {
        this.exec(`PRAGMA busy_timeout = ${readWaitMsMax}`);
      }
    }, signal);
  }

  /**
   * Runs `work`, which must not await, as one transaction once the lock is free. A write that fails with
   * `LockedError` has not run and never will.
   */
  write<Result>(work: () => Result, { synced = true, signal }: WriteOptions = {}): Promise<Result> {
    return this.whenFree(() => {
      if (synced !== this.#synced) this.exec(`PRAGMA synchronous = ${synced ? "FULL" : "NORMAL"}`);
      this.#synced = synced;
      this.#prepare("BEGIN IMMEDIATE").run();
      this.#writing = true;
      try {
        return this.#finish(work, "COMMIT", "ROLLBACK");
      } finally {
        this.#writing = false;
      }
    }, signal);
  }

  /** Runs `work` as a part of the `write` in progress that can fail alone. */
  part<Result>(work: () => Result): Result {
    this.run("SAVEPOINT part");
    return this.#finish(work, "RELEASE part", "ROLLBACK TO part; RELEASE part");
  }

  #finish<Result>(work: () => Result, keep: string, undo: string): Result {
    try {
      const result = work();
      if (result instanceof Promise) throw new Error("a transaction cannot await");
      this.run(keep);
      return result;
    } catch (error) {
      try {
        this.exec(undo);
      } catch {
        // SQLite has rolled back by itself, as it does on a full disk.
      }
      throw error;
    }
  }

  /** Runs several reads against one state of the store. */
  snapshot<Result>(work: () => Result): Result {
    this.#prepare("SAVEPOINT snapshot").run();
    try {
      return work();
    } finally {
      this.#prepare("RELEASE snapshot").run();
    }
  }

  close(): void {
    this.#queue.close();
    // Bun puts off closing until every statement is finalized.
    for (const statement of this.#statements.values()) statement.finalize?.();
    this.#statements.clear();
    this.#connection.close();
  }
}
