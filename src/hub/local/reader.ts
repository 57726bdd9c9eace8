import { RefusedError } from "../../errors.ts";
import { unsynced } from "../../store/database.ts";
import { LockedError } from "../../store/waiting.ts";
import { after } from "../../time.ts";
import { SupersededError } from "../errors.ts";
import type { Message, Offer, Reader, ReadOptions } from "../hub.ts";
import { newNumber } from "../ids.ts";
import { labelled } from "../tasks/glance.ts";
import { awaitReplies, claim, claimedByOthers, release } from "./claims.ts";
import { hopsMax } from "./hops.ts";
import { findHead, type Head, loadMessages, requireHead, withinBatch } from "./messages.ts";
import type { NameRow } from "./names.ts";
import type { Parts } from "./parts.ts";
import { hasPending, hasWaking, lastSeq, pending, replies, revivedSince, type Window } from "./queue.ts";
import { lastRevival, markTaken, recordOffers } from "./receipts.ts";
import { holdName, holdsName, releaseName } from "./streams.ts";

/** A claim lapses, and its holder dies, without any bell, so a reader that is held back looks again this often. */
const heldBackLookMs = 250;

export type Place = [afterSeq: number, revived: number, untilSeq: number];

export class LocalReader implements Reader {
  readonly #id = newNumber();
  #untilSeq: number;
  readonly #question: Head | undefined;
  /** The place of a reader that claims nothing. */
  #afterSeq = 0;
  #revived: number;
  #batch = new Map<string, Head>();
  readonly #offered = new Set<string>();
  #claiming = false;
  #heldBack = false;
  #dirty = true;
  #wake: (() => void) | undefined;
  #unlisten: (() => void) | undefined;
  #closed = false;

  private constructor(
    private readonly parts: Parts,
    private readonly member: NameRow,
    private readonly options: ReadOptions,
  ) {
    const { db } = parts;
    const { backlogOnly, repliesTo, peek } = options;
    this.#untilSeq = backlogOnly ? lastSeq(db) : Number.MAX_SAFE_INTEGER;
    this.#revived = peek ? lastRevival(db, member.id) : 0;
    this.#question = repliesTo === undefined ? undefined : requireHead(db, repliesTo);
  }

  static async open(parts: Parts, member: NameRow, options: ReadOptions): Promise<LocalReader> {
    const reader = new LocalReader(parts, member, options);
    const [question, { stream }] = [reader.#question, options];
    if (question) {
      await parts.db
        .write(() => awaitReplies(parts, member.id, reader.#id, question.id, options.orFinal), unsynced)
        .catch((error) => {
          // The question has been sent, and must not be reported as failed. Without the claim, a reply may show twice.
          if (!(error instanceof LockedError)) throw error;
        });
    }
    if (stream) {
      await parts.db.write(() => holdName(parts, member, reader.#id, stream), unsynced);
      parts.bell.ring([member.id]);
    }
    return reader;
  }

  /** How far it has read, with which another reader of the same options can go on. */
  get place(): Place {
    return [this.#afterSeq, this.#revived, this.#untilSeq];
  }

  set place(place: Place) {
    [this.#afterSeq, this.#revived, this.#untilSeq] = place;
  }

  #requireValid(): void {
    const { db, bell } = this.parts;
    bell.checkStore();
    if (!db.get("SELECT 1 FROM names WHERE id = ? AND NOT removed", this.member.id)) {
      throw new RefusedError(`the name "${this.member.name}" has been removed`, {
        hint: "register it again with: belay hub join",
      });
    }
    if (this.options.stream && !holdsName(this.parts, this.member.id, this.#id)) throw new SupersededError();
  }

  #peekNext(window: Window): Head[] {
    const { db } = this.parts;
    const last = lastRevival(db, this.member.id);
    const again = last > this.#revived ? withinBatch(revivedSince(db, this.member.id, this.#revived, window)) : [];
    if (again.length > 0) {
      this.#revived = again.at(-1)?.revived ?? this.#revived;
      this.#dirty = true;
      return again;
    }
    // Whatever was revived ahead of this reader's place comes in its turn, and must not come twice.
    this.#revived = Math.max(this.#revived, last);
    return this.#advance(pending(db, this.member.id, window), window);
  }

  #advance(heads: Head[], { limit }: Window): Head[] {
    const batch = withinBatch(heads);
    this.#dirty ||= batch.length < heads.length || batch.length === limit;
    this.#afterSeq = batch.at(-1)?.seq ?? this.#afterSeq;
    return batch;
  }

  async #claimNext(window: Window): Promise<Head[]> {
    const { parts, member } = this;
    const find = () => {
      const claimed = claimedByOthers(parts, member.id, this.#id);
      this.#heldBack = claimed.senders.length + claimed.awaited.length > 0;
      return withinBatch(pending(parts.db, member.id, window, claimed));
    };
    this.#heldBack = false;
    if (!hasPending(parts.db, member.id)) return [];
    // A reader that is held back waits without the write lock, which the reader ahead of it needs.
    if (parts.db.get("SELECT 1 FROM claims WHERE member = ?", member.id) && find().length === 0) return [];
    return parts.db.write(() => {
      if (this.#closed) return [];
      this.#requireValid();
      const heads = find();
      claim(parts, member.id, this.#id, new Set(heads.map(({ sender }) => sender)));
      this.#claiming = heads.length > 0;
      this.#dirty ||= this.#claiming;
      return heads;
    }, unsynced);
  }

  async take(limit: number): Promise<Message[]> {
    const { db, config } = this.parts;
    if (this.#claiming) await this.settle([]);
    this.#dirty = false;
    const window = { afterSeq: this.#afterSeq, untilSeq: this.#untilSeq, limit };
    const question = this.#question;
    const load = (heads: Head[]) => {
      this.#batch = new Map(heads.map((head) => [head.id, head]));
      this.#offered.clear();
      return labelled(db, this.member.name, loadMessages(db, heads));
    };
    this.#requireValid();
    if (question) return db.snapshot(() => load(this.#advance(replies(db, this.member.id, question, window), window)));
    if (this.options.waking && !hasWaking(db, this.member.id, hopsMax(config), this.options.midTurn)) return load([]);
    return this.options.peek ? db.snapshot(() => load(this.#peekNext(window))) : load(await this.#claimNext(window));
  }

  async offer(offers: Offer[]): Promise<void> {
    await this.parts.db.write(() => recordOffers(this.parts.db, this.member.id, offers), unsynced);
    for (const { id } of offers) this.#offered.add(id);
  }

  async settle(taken: string[], keep: string[] = []): Promise<void> {
    const { parts, member } = this;
    if (taken.length === 0 && !this.#claiming) return;
    const heads = (ids: string[]) => ids.flatMap((id) => this.#batch.get(id) ?? findHead(parts.db, id) ?? []);
    const keptSenders = heads(keep).map(({ sender }) => sender);
    await parts.db.write(() => {
      markTaken(parts.db, member.id, heads(taken), this.#offered);
      if (this.#claiming) release(parts, member.id, this.#id, keptSenders);
    }, unsynced);
    if (taken.length > 0) parts.bell.ring([]);
    this.#claiming &&= keptSenders.length > 0;
  }

  async changed(signal?: AbortSignal): Promise<void> {
    if (this.#closed) return;
    if (!this.#unlisten) {
      this.#unlisten = this.parts.bell.listen(this.member.id, () => {
        this.#dirty = true;
        this.#wake?.();
      });
      // Mail may have come between the last look and the start of listening.
      return;
    }
    if (this.#dirty || signal?.aborted) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const wake = () => resolve();
    const cancel = this.#heldBack ? after(heldBackLookMs, wake) : undefined;
    this.#wake = wake;
    signal?.addEventListener("abort", wake);
    await promise;
    if (this.#wake === wake) this.#wake = undefined;
    signal?.removeEventListener("abort", wake);
    cancel?.();
  }

  async heldBack(): Promise<boolean> {
    return this.#heldBack;
  }

  async superseded(): Promise<boolean> {
    // A takeover rings the bell, so a reader that is waiting for it need not keep asking the store.
    if (this.#wake) return false;
    return this.options.stream !== undefined && !holdsName(this.parts, this.member.id, this.#id);
  }

  stranded(): boolean {
    return this.parts.db.stranded;
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#unlisten?.();
    this.#wake?.();
    const { parts, member } = this;
    if (!this.#claiming && !this.#question && !this.options.stream) return;
    await parts.holders.letGo(async (signal) => {
      await parts.db.write(
        () => {
          release(parts, member.id, this.#id);
          releaseName(parts, member.id, this.#id);
        },
        { ...unsynced, signal },
      );
      parts.bell.ring([member.id]);
    });
  }
}
