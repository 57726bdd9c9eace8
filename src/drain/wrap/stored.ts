/** A wrapper's run as the store keeps it: its turns, its events and its spool. */

import type { HandlerConfig } from "../../config/drain.ts";
import { errorMessage } from "../../errors.ts";
import { formatIdentity, identify, ownIdentity } from "../../process/identity.ts";
import type { Database } from "../../store/database.ts";
import { after, every } from "../../time.ts";
import type { Delivery } from "../delivery.ts";
import { adoptAbandoned } from "../events/queue.ts";
import { endRun, recordCommand, startRun } from "../events/runs.ts";
import { Ledger } from "../events/session.ts";
import { type Ending, readTracing } from "../events/turn.ts";
import type { Endpoint } from "../otlp/endpoints.ts";
import { type Receiver, startReceiver } from "../otlp/receiver.ts";
import { redirect } from "../otlp/redirect.ts";
import { buryDead } from "../recover.ts";
import { backlog, describeBacklog } from "../status.ts";
import { wrapperVariable } from "../wanted.ts";

/** Finds what a hook left without ringing, as one in another PID namespace must. */
const lookMs = 5000;

/**
 * A wrapper exits with the store open: closing folds in SQLite's log and deletes it, and with making it again that is
 * four disk syncs for each command. The next process reads the whole log, so it is folded in at this many pages.
 */
const logPagesMax = 64;

/** Room for those pages. A log that a large request has stretched is cut back to it. */
const logBytesKept = 512 * 1024;

export interface Plan {
  handlers: HandlerConfig[];
  endpoints: Endpoint[];
  deadlineMs: number;
  skip: AbortSignal;
  warn(message: string): void;
}

export class StoredRun {
  /** For the command's environment. */
  readonly variables: Record<string, string>;
  readonly #receiver: Receiver | undefined;
  readonly #cancels: (() => void)[];
  #delivery: Promise<Delivery> | undefined;

  static async start(db: Database, plan: Plan, command: { pid: number | undefined }): Promise<StoredRun> {
    db.exec(`PRAGMA wal_autocheckpoint = ${logPagesMax}; PRAGMA journal_size_limit = ${logBytesKept}`);
    await buryDead(db);
    await startRun(db, ownIdentity(), readTracing());
    return new StoredRun(db, plan, command);
  }

  private constructor(
    readonly db: Database,
    readonly plan: Plan,
    readonly command: { pid: number | undefined },
  ) {
    const { endpoints, warn } = plan;
    const forwarder = async () => (await this.#deliver()).forwarder;
    this.#receiver = endpoints.length > 0 ? startReceiver(forwarder, endpoints, warn) : undefined;
    this.variables = {
      ...(this.#receiver && redirect(endpoints, this.#receiver.url)),
      [wrapperVariable]: ownIdentity(),
    };
    process.on("SIGURG", this.#wake);
    this.#cancels = [after(0, this.#begin), every(lookMs, this.#wake)];
  }

  /** Queues the end events, and spools the open turns' spans. */
  async end(ending: Ending): Promise<void> {
    const { db } = this;
    process.off("SIGURG", this.#wake);
    for (const cancel of this.#cancels) cancel();
    await adoptAbandoned(db, ownIdentity());
    const ledger = new Ledger(db, {
      events: this.plan.handlers.length > 0 ? ownIdentity() : undefined,
      spans: ownIdentity(),
    });
    // If a power cut undoes this, the next drain finds a dead wrapper and ends the run.
    await db.write(() => endRun(ledger, ownIdentity(), ending, this.command.pid), { synced: false });
  }

  /** Delivers what is left, within the deadline. */
  async drain(deadlineMs: number): Promise<void> {
    const receiver = this.#receiver;
    await receiver?.catchUp();
    if (!this.#delivery && !receiver?.underWay.size && !this.#hasWork()) return;
    const received = () => Promise.all(receiver?.underWay ?? []);
    const { problem } = await (await this.#deliver()).finish({ echo: true, received, deadlineMs });
    const waiting = backlog(this.db, "unheld");
    if (receiver && waiting.requests > 0) this.plan.warn(describeBacklog(waiting, problem));
  }

  #hasWork(): boolean {
    return Boolean(this.db.get("SELECT 1 FROM drain_events UNION ALL SELECT 1 FROM drain_spool"));
  }

  /** Loaded when first needed, so that a command which reports nothing does not pay for it. */
  #deliver(): Promise<Delivery> {
    this.#delivery ??= import("../delivery.ts").then(
      ({ Delivery }) => new Delivery(this.db, { ...this.plan, errand: "wrap" }),
    );
    return this.#delivery;
  }

  readonly #begin = async (): Promise<void> => {
    try {
      const command = identify(this.command.pid ?? 0);
      if (command) await recordCommand(this.db, ownIdentity(), formatIdentity(command));
    } catch (error) {
      this.plan.warn(errorMessage(error));
    }
    await this.#wake();
  };

  readonly #wake = async (): Promise<void> => {
    try {
      if (this.#hasWork()) (await this.#deliver()).wake();
    } catch (error) {
      this.plan.warn(errorMessage(error));
    }
  };
}
