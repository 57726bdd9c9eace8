/** Real stores whose changes are carried by hand, so that a test decides who hears what, and when. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { applyEntries, type Entry } from "../../src/link/apply/entries.ts";
import { enrol, joinAt } from "../../src/link/enrol.ts";
import { seal } from "../../src/link/envelope.ts";
import { dequeue, nextBatch, queueLength } from "../../src/link/outbox.ts";
import { split } from "../../src/link/pieces.ts";
import { linkRow } from "../../src/link/state.ts";

const partBytes = 2_000;

export class World {
  readonly root = mkdtempSync(`${tmpdir()}/belay-link-`);
  readonly stream: Entry[] = [];
  readonly hubs: LocalHub[] = [];

  /** `before` gives the store a past of its own. */
  async add(before?: (hub: LocalHub) => Promise<unknown>): Promise<LocalHub> {
    const hub = await LocalHub.open(`${this.root}/${this.hubs.length}`);
    await before?.(hub);
    enrol(hub, "team", `m${this.hubs.length}`);
    joinAt(hub.db, this.stream.length);
    this.hubs.push(hub);
    return hub;
  }

  append(bytes: Uint8Array, part?: string): void {
    const seq = this.stream.length + 1;
    this.stream.push({ seq, time: BigInt(seq), part, bytes });
  }

  /** Without the acknowledgement, the batch is in the stream and stays in the queue too. */
  push({ db }: LocalHub, acknowledged = true): void {
    const batch = nextBatch(db);
    if (!batch) return;
    const { machine: id, label: name } = linkRow(db);
    for (const { label, bytes } of split(seal({ id, name }, batch.changes), partBytes)) this.append(bytes, label);
    if (acknowledged) dequeue(db, batch);
  }

  pull(hub: LocalHub, count = this.stream.length): string[] {
    const { cursor } = linkRow(hub.db);
    return applyEntries(hub, this.stream.slice(cursor, cursor + count));
  }

  /** Until nobody has anything left to say. */
  settle(): void {
    for (let round = 0; round < 20; round++) {
      for (const hub of this.hubs) this.push(hub);
      for (const hub of this.hubs) this.pull(hub);
      if (this.hubs.every(({ db }) => queueLength(db) === 0)) return;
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
