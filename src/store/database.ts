import { connect, resultCode } from "#runtime/sqlite";
import type { SqlConnection, SqlStatement, SqlValue } from "../runtime/contract.ts";
import { elapsedMs } from "../time.ts";

/** Writers hold the store for milliseconds, so a wait this long means that one has been stopped. */
export const busyMsMax = 15_000;

/** For a `write` of what is safe to do again after a power cut. */
export const unsynced = { synced: false };

/** SQLite sleeps longer after each try for a lock, until a crowd of writers is asleep while it is free. */
const lockTryMs = 8;
const sqliteBusy = 5;

/** One SQLite connection, the same on every runtime. */
export class Database {
  readonly #connection: SqlConnection;
  readonly #statements = new Map<string, SqlStatement>();
  #depth = 0;
  #synced: boolean | undefined;

  constructor(readonly path: string) {
    this.#connection = connect(path);
    // On macOS a plain sync leaves the data in the drive's cache. Elsewhere `fullfsync` changes nothing.
    this.exec(`PRAGMA busy_timeout = ${busyMsMax}; PRAGMA fullfsync = ON`);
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

  /** Gives the count of rows changed. */
  run(sql: string, ...values: SqlValue[]): number {
    return Number(this.#prepare(sql).run(...values).changes);
  }

  /** Gives the new row's id. */
  insert(sql: string, ...values: SqlValue[]): number {
    return Number(this.#prepare(sql).run(...values).lastInsertRowid);
  }

  #begin(): void {
    const deadline = elapsedMs() + busyMsMax;
    this.exec(`PRAGMA busy_timeout = ${lockTryMs}`);
    try {
      for (;;) {
        try {
          return void this.run("BEGIN IMMEDIATE");
        } catch (error) {
          if (resultCode(error) !== sqliteBusy || elapsedMs() > deadline) throw error;
        }
      }
    } finally {
      this.exec(`PRAGMA busy_timeout = ${busyMsMax}`);
    }
  }

  /**
   * Runs `work` as one transaction, or as a part of the one in progress that can fail alone. Without `synced`, a power
   * cut may undo the commit but cannot damage the store: use that only for what is safe to do again.
   */
  write<Result>(work: () => Result, { synced = true } = {}): Result {
    const outermost = this.#depth === 0;
    if (outermost && synced !== this.#synced) {
      this.exec(`PRAGMA synchronous = ${synced ? "FULL" : "NORMAL"}`);
      this.#synced = synced;
    }
    if (outermost) this.#begin();
    else this.run("SAVEPOINT part");
    this.#depth++;
    try {
      const result = work();
      this.run(outermost ? "COMMIT" : "RELEASE part");
      return result;
    } catch (error) {
      try {
        this.exec(outermost ? "ROLLBACK" : "ROLLBACK TO part; RELEASE part");
      } catch {
        // SQLite has rolled back by itself, as it does on a full disk.
      }
      throw error;
    } finally {
      this.#depth--;
    }
  }

  /** Runs several reads against one state of the store. */
  snapshot<Result>(work: () => Result): Result {
    this.run("SAVEPOINT snapshot");
    try {
      return work();
    } finally {
      this.run("RELEASE snapshot");
    }
  }

  close(): void {
    // Bun puts off closing until every statement is finalized.
    for (const statement of this.#statements.values()) statement.finalize?.();
    this.#statements.clear();
    this.#connection.close();
  }
}
