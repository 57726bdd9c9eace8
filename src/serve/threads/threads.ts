/**
 * Threads for work that grows with the history or with the request. A call into SQLite cannot be paused, so on the main
 * thread one search would hold up every other client.
 */
import { startThread } from "#runtime/thread";
import type { LocalHub } from "../../hub/local/local-hub.ts";
import { after } from "../../time.ts";
import { fromFailure, UnavailableError } from "../failures.ts";
import type { Jobs, Order, Reply } from "./worker.ts";

/** Each takes about 15 MB. */
const threadsMax = 4;

/** Searches and writes can take long, and together leave a thread for plain reads. */
const lanes = { search: 2, write: 1, read: threadsMax };
export type Lane = keyof typeof lanes;

/** A thread with nothing to do for this long gives its memory back. */
const idleMsMax = 60_000;

export interface Turn {
  lane: Lane;
  /** Who is asking. Members take turns, and each has one search at a time. */
  member: number;
  /** Drops the job, or if it has begun, its result. */
  signal?: AbortSignal;
}

interface Job extends Turn {
  run(thread: Thread): Promise<void>;
}

const unwanted = () => new UnavailableError("the request was given up");

/** One thread, with its own connection to the store. It does one job at a time. */
class Thread {
  readonly #worker = startThread();
  #reply = Promise.withResolvers<Reply>();
  readonly #opened: Promise<unknown>;
  /** It has crashed, or could not open the store. */
  broken = false;
  job: Job | undefined;
  cancelIdle = () => {};

  constructor(private readonly hub: LocalHub) {
    this.#worker.onmessage = ({ data }) => this.#reply.resolve(data);
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.broken = true;
      this.#reply.reject(new Error(`a thread failed: ${event.message}`));
    };
    // Its first message says that it is listening.
    this.#opened = this.#reply.promise.then(() => {
      // Opening a store that has been deleted would make a new one.
      hub.db.check();
      return this.#ask({ open: hub.state });
    });
    this.#opened.catch(() => {
      this.broken = true;
    });
  }

  async #ask(order: Order): Promise<unknown> {
    this.#reply = Promise.withResolvers();
    this.#worker.postMessage(order);
    const reply = await this.#reply.promise;
    if ("result" in reply) return reply.result;
    // A failure loses its class on the way, and callers look for a store that has gone.
    this.hub.db.check();
    throw "failure" in reply ? fromFailure(reply.failure) : reply.bug;
  }

  async call(job: keyof Jobs, args: unknown[]): Promise<unknown> {
    await this.#opened;
    // Had the store been replaced, this thread might have opened one in which the caller is somebody else.
    this.hub.db.check();
    return this.#ask({ job, args, config: this.hub.config });
  }

  async close(): Promise<void> {
    this.cancelIdle();
    await this.#opened.then(() => this.broken || this.#ask({ close: true })).catch(() => {});
    this.#worker.terminate();
  }
}

export class Threads {
  readonly #threads = new Set<Thread>();
  readonly #waiting = new Set<Job>();
  /** When each member last had a job started, by the count of jobs. */
  readonly #served = new Map<number, number>();
  #started = 0;
  #closed = false;

  constructor(private readonly hub: LocalHub) {}

  run<Name extends keyof Jobs>(turn: Turn, name: Name, ...args: Parameters<Jobs[Name]>) {
    const { signal } = turn;
    const { promise, resolve, reject } = Promise.withResolvers<unknown>();
    const job: Job = { ...turn, run: (thread) => thread.call(name, args).then(resolve, reject) };
    const drop = () => {
      this.#waiting.delete(job);
      reject(unwanted());
    };
    this.#waiting.add(job);
    signal?.addEventListener("abort", drop);
    if (signal?.aborted || this.#closed) drop();
    this.#dispatch();
    return promise.finally(() => signal?.removeEventListener("abort", drop)) as ReturnType<Jobs[Name]>;
  }

  #next(): Job | undefined {
    const running = [...this.#threads].flatMap(({ job }) => job ?? []);
    if (running.length === threadsMax) return undefined;
    const mayStart = ({ lane, member }: Job) => {
      const alike = running.filter((job) => job.lane === lane);
      return alike.length < lanes[lane] && !(lane === "search" && alike.some((job) => job.member === member));
    };
    const served = ({ member }: Job) => this.#served.get(member) ?? 0;
    let next: Job | undefined;
    for (const job of this.#waiting) if ((!next || served(job) < served(next)) && mayStart(job)) next = job;
    return next;
  }

  #dispatch(): void {
    for (let job = this.#next(); job; job = this.#next()) {
      const thread = this.#threads.values().find(({ job }) => !job) ?? new Thread(this.hub);
      this.#threads.add(thread);
      this.#waiting.delete(job);
      this.#served.set(job.member, ++this.#started);
      thread.cancelIdle();
      thread.job = job;
      void job.run(thread).then(() => this.#finished(thread));
    }
  }

  #finished(thread: Thread): void {
    thread.job = undefined;
    if (thread.broken || this.#closed) void this.#end(thread);
    else thread.cancelIdle = after(idleMsMax, () => this.#end(thread));
    this.#dispatch();
  }

  #end(thread: Thread): Promise<void> {
    this.#threads.delete(thread);
    return thread.close();
  }

  /** Ends the idle threads now, and each of the others when its job is done. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#threads].filter(({ job }) => !job).map((thread) => this.#end(thread)));
  }
}
