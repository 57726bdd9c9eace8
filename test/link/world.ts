/** Real stores whose changes are carried by hand, so that a test decides who hears what, and when. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { applyEntries, type Entry } from "../../src/link/apply/entries.ts";
import { enrol, joinAt, unlink } from "../../src/link/enrol.ts";
import { seal } from "../../src/link/envelope.ts";
import { answerAsk, nextBatch, queueLength } from "../../src/link/outbox.ts";
import { split } from "../../src/link/pieces.ts";
import { noteSent } from "../../src/link/sent.ts";
import { linkRow } from "../../src/link/state.ts";

const partBytes = 2_000;

export class World {
  readonly root = mkdtempSync(`${tmpdir()}/belay-link-`);
  readonly stream: Entry[] = [];
  readonly hubs: LocalHub[] = [];
  #expired = 0;

  /** `before` gives the store a past of its own. */
  async add(before?: (hub: LocalHub) => Promise<unknown>): Promise<LocalHub> {
    const hub = await LocalHub.open(`${this.root}/${this.hubs.length}`);
    await before?.(hub);
    await enrol(hub, "team", `m${this.hubs.length}`);
    await joinAt(hub.db, this.stream.length);
    this.hubs.push(hub);
    return hub;
  }

  /** Leaves the team and comes back, as a machine that it has never met. */
  async relink(hub: LocalHub): Promise<void> {
    await hub.db.write(() => hub.db.run("UPDATE link SET holder = NULL"));
    await unlink(hub, false);
    await enrol(hub, "team", "again");
    await joinAt(hub.db, this.stream.length);
  }

  /** The stream drops all but its last entry. */
  expire(): void {
    this.#expired = Math.max(this.stream.length - 1, 0);
  }

  append(bytes: Uint8Array, part?: string): void {
    const seq = this.stream.length + 1;
    this.stream.push({ seq, time: BigInt(seq), part, bytes });
  }

  /** Without the acknowledgement, the batch is in the stream and stays in the queue too. */
  async push({ db }: LocalHub, acknowledged = true): Promise<void> {
    const batch = nextBatch(db);
    if (!batch) return;
    const { machine: id, label: name } = linkRow(db);
    for (const { label, bytes } of split(seal({ id, name }, batch.changes), partBytes)) this.append(bytes, label);
    if (acknowledged) await noteSent(db, batch, this.stream.at(-1));
  }

  async pull(hub: LocalHub, count = this.stream.length): Promise<string[]> {
    const start = Math.max(linkRow(hub.db).cursor, this.#expired);
    return applyEntries(hub, this.stream.slice(start, start + count));
  }

  /** Until nobody has anything left to say. */
  async settle(hubs = this.hubs): Promise<void> {
    for (let round = 0; round < 20; round++) {
      for (const hub of hubs) await this.push(hub);
      for (const hub of hubs) await this.pull(hub);
      for (const { db } of hubs) if (linkRow(db).asked && queueLength(db) === 0) await answerAsk(db);
      if (hubs.every(({ db }) => queueLength(db) === 0 && !linkRow(db).asked)) return;
    }
    throw new Error("the machines go on answering each other");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const hub of this.hubs) await hub.close();
    rmSync(this.root, { recursive: true });
  }
}

/** Takes and marks the name's pending mail, and gives it. */
export async function read(hub: LocalHub, name: string, limit = 1_000) {
  const reader = await hub.read({ name });
  const messages = await reader.take(limit);
  await reader.settle(messages.map(({ id }) => id));
  await reader.close();
  return messages;
}

export const bodies = async (hub: LocalHub, name: string) => (await read(hub, name)).map(({ body }) => body);
