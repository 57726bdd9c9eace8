/** What a seed decides: every message, and every fault with its target and its place in the traffic. */
import { type Content, type FaultKind, faultKinds } from "./ledger.ts";
import type { Options } from "./options.ts";

export const room = "all";
export const names = ["ana", "bob", "cy", "dee", "eve"];

export interface SenderRole {
  name: string;
  /** A `belay send` for each message, or one `belay hub mcp` for many. */
  via: "send" | "mcp";
  remote: boolean;
  /** With a key it tries again until it is answered. Without, it goes on to its next message. */
  keyed: boolean;
  /** Its part of the traffic. Starting a process for each message is what a run's time goes on. */
  percent: number;
}

export const senderRoles: SenderRole[] = [
  { name: "s1", via: "send", remote: false, keyed: true, percent: 7 },
  { name: "s2", via: "send", remote: false, keyed: false, percent: 7 },
  { name: "s3", via: "mcp", remote: false, keyed: true, percent: 18 },
  { name: "s4", via: "mcp", remote: false, keyed: false, percent: 18 },
  { name: "s5", via: "send", remote: true, keyed: true, percent: 3 },
  { name: "s6", via: "send", remote: true, keyed: true, percent: 3 },
  { name: "s7", via: "mcp", remote: true, keyed: true, percent: 22 },
  { name: "s8", via: "mcp", remote: true, keyed: true, percent: 22 },
];

export interface ReaderRole {
  name: string;
  command: [string, ...string[]];
  remote: boolean;
}

/** Three names have two readers, which compete for their mail. */
export const readerRoles: ReaderRole[] = [
  { name: "ana", command: ["watch"], remote: false },
  { name: "ana", command: ["inbox"], remote: true },
  { name: "bob", command: ["watch"], remote: true },
  { name: "bob", command: ["inbox"], remote: false },
  { name: "cy", command: ["inbox"], remote: false },
  { name: "cy", command: ["watch", "--count", "50"], remote: true },
  { name: "dee", command: ["watch"], remote: false },
  { name: "eve", command: ["watch"], remote: true },
];

export const asker = "lead";
export const crewRoom = "crew";
export const workerRoles = [
  { name: "w1", remote: false },
  { name: "w2", remote: false },
  { name: "w3", remote: true },
];

/** A whole number from 0 to `below` - 1, which depends only on the seed and on what it is drawn for. */
function draw(seed: number, purpose: string, below: number): number {
  return Number(Bun.hash(purpose, seed) % BigInt(below));
}

export function quota({ percent }: SenderRole, messages: number): number {
  return Math.ceil((percent * messages) / 100);
}

/** A sender's message of this number. One in 200 is longer than a pipe holds, so that faults land inside lines. */
export function draft(seed: number, from: string, number: number): Content & { audience: string[] } {
  const roll = (what: string, below: number) => draw(seed, `${from} ${number} ${what}`, below);
  const to = roll("room", 20) === 0 ? room : (names[roll("to", names.length)] as string);
  const repeats = roll("long", 200) === 0 ? roll("size", 8000) : roll("size", 10);
  return {
    from,
    to,
    body: `${from} ${number} ${'é"\\\n🧗 text '.repeat(repeats)}.`,
    audience: to === room ? names : [to],
  };
}

export interface PlannedFault {
  kind: FaultKind;
  /** It starts once this many messages have been accepted. */
  after: number;
  /** Picks its target among those that it can hit. */
  pick: number;
  /** How long a stop or a full disk lasts, or how old a backup is when it is restored. */
  lastsMs: number;
}

/** Longer than a claim holds (10 s), and than a writer waits for the store (15 s). */
const longStopMs = 17_000;
const longStopEvery = 5;

/** Faults come in rounds, each with every kind once, so that even a short run has them all. */
export function planFaults({ seed, messages, faults: count, kind: chosen }: Options): PlannedFault[] {
  const kinds = chosen === "all" ? faultKinds : [chosen];
  const rounds = Array.from({ length: Math.ceil(count / kinds.length) }, (_, round) =>
    kinds
      .map((kind) => ({ kind, round, place: draw(seed, `${round} ${kind}`, 2 ** 32) }))
      .sort((a, b) => a.place - b.place),
  );
  const stops = kinds.filter((kind) => kind.startsWith("stop"));
  return rounds
    .flat()
    .slice(0, count)
    .map(({ kind, round }, index) => {
      const roll = (what: string, below: number) => draw(seed, `fault ${index} ${what}`, below);
      const long = round % longStopEvery === 2 && kind === stops[Math.floor(round / longStopEvery) % stops.length];
      const after = Math.floor(((index + roll("after", 100) / 100) / (count + 1)) * messages);
      return { kind, after, pick: roll("pick", 2 ** 16), lastsMs: long ? longStopMs : 100 + roll("lasts", 900) };
    });
}
