import { connect } from "#runtime/sqlite";
import { orUndefined } from "../errors.ts";
import type { SqlConnection, SqlStatement, SqlValue } from "../runtime/contract.ts";
import { kernel } from "../runtime/kernel.ts";
import { damaged, isDamage, markDamaged } from "./damage.ts";
import { type StoreFile, StrandedError } from "./file.ts";
import { isBusy, LockQueue } from "./waiting.ts";

interface WriteOptions {
  /** Without it, a power cut may undo the commit but cannot damage the store. */
  synced?: boolean;
  /** Ends the wait for the lock. One that has aborted already allows a single try. */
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
  #versionAtTry: number | undefined;
  #writing = false;
  #synced: boolean | undefined;
  /** Whoever finds a store stranded closes it, and others may still be using it. They must be told the cause. */
  #closedBy: StrandedError | undefined;

  /** `file` is for a store that is in use, and not for a copy that is being made. */
  constructor(
    readonly path: string,
    private readonly file?: StoreFile,
  ) {
    this.#connection = connect(path);
    this.#queue = new LockQueue(path, () => this.#versionAtTry);
    // On macOS this keeps the drive from reordering writes, though the system's SQLite may not empty its cache.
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

  /** Whether the store was deleted, moved or replaced since it was opened. */
  get stranded(): boolean {
    return this.file?.stranded ?? false;
  }

  /** It changes with every commit but this connection's own. */
  get version(): number | undefined {
    return this.get<{ data_version: number }>("PRAGMA data_version")?.data_version;
  }

  /** Throws if the store is stranded, or known to be damaged. Every write does this. */
  check(): void {
    this.file?.check(this);
  }

  /** Has every process refuse the store from now on. Gives the error to throw. */
  condemn(problem: string): Error {
    if (this.stranded) return new StrandedError(this.path);
    if (this.file) markDamaged(this.file.path);
    return damaged(this.path, problem);
  }

  /** Damage stays SQLite's own error, which no caller can mistake for the refusal of one request. */
  #met(error: unknown): unknown {
    if (this.#closedBy) return this.#closedBy;
    if (!this.file || !isDamage(error)) return error;
    return Object.assign(error as Error, { explained: this.condemn((error as Error).message) });
  }

  #step<How extends "get" | "all" | "run">(how: How, sql: string, values: SqlValue[] = []) {
    try {
      return this.#prepare(sql)[how](...values) as ReturnType<SqlStatement[How]>;
    } catch (error) {
      throw this.#met(error);
    }
  }

  exec(sql: string): void {
    try {
      this.#connection.exec(sql);
    } catch (error) {
      throw this.#met(error);
    }
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return (this.#step("get", sql, values) ?? undefined) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#step("all", sql, values) as Row[];
  }

  #change(sql: string, values: SqlValue[]) {
    if (!this.#writing) throw new Error(`a change must be inside Database.write: ${sql}`);
    return this.#step("run", sql, values);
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
      } catch (error) {
        if (isBusy(error)) this.#versionAtTry = orUndefined(() => this.version);
        throw error;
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
    const checked = () => {
      this.check();
      return work();
    };
    return this.whenFree(() => {
      if (synced !== this.#synced) this.exec(`PRAGMA synchronous = ${synced ? "FULL" : "NORMAL"}`);
      this.#synced = synced;
      this.#step("run", "BEGIN IMMEDIATE");
      this.#writing = true;
      try {
        const result = this.#finish(checked, "COMMIT", "ROLLBACK");
        // SQLite holds no lock on the log, so to open and close that frees none.
        if (synced) kernel.flushDrive(`${this.path}-wal`);
        // A sync takes long enough for the store to go meanwhile.
        if (synced && this.stranded) throw new StrandedError(this.path);
        return result;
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
    this.#step("run", "SAVEPOINT snapshot");
    try {
      return work();
    } finally {
      this.#step("run", "RELEASE snapshot");
    }
  }

  close(): void {
    if (this.stranded) this.#closedBy = new StrandedError(this.path);
    this.#queue.close(this.#closedBy);
    // Bun puts off closing until every statement is finalized.
    for (const statement of this.#statements.values()) statement.finalize?.();
    this.#statements.clear();
    this.#connection.close();
  }
}
