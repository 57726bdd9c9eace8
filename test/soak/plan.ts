/** What a seed decides: every message, and every fault with its target and its place in the traffic. */
import {
  type FaultKind,
  faultKinds,
  isAmong,
  outages,
  processFaults,
  type Sent,
  teamFaults,
  type Way,
} from "./ledger.ts";

export const room = "all";

export interface SenderRole {
  name: string;
  /** A `belay send` for each message, one `belay hub mcp` for many, or a client of the HTTP API. */
  via: "send" | "mcp" | "http";
  way: Way;
  /** With a key it tries again until it is answered. Without, it goes on to its next message. */
  keyed: boolean;
  /** A program has many messages in flight under one name. Each lane has one, so its order is known. */
  lane?: number;
}

export const laneOf = ({ name, lane }: SenderRole) => (lane === undefined ? name : `${name}-${lane}`);

export interface ReaderRole {
  name: string;
  command: [string, ...string[]];
  way: Way;
}

/** A run has two parts, since a linked machine that starts afresh reads all of its team's mail again. */
export interface Part {
  senders: SenderRole[];
  readers: ReaderRole[];
  agents: string[];
  kinds: FaultKind[];
  /** A sender's rest after each message. */
  paceMs: number;
}

const commandSenders: SenderRole[] = [
  { name: "s1", via: "send", way: "local", keyed: true },
  { name: "s2", via: "send", way: "local", keyed: false },
  { name: "s3", via: "mcp", way: "local", keyed: true },
  { name: "s4", via: "mcp", way: "local", keyed: false },
  { name: "s5", via: "send", way: "socket", keyed: true },
  { name: "s6", via: "send", way: "TCP", keyed: true },
  { name: "s7", via: "mcp", way: "socket", keyed: true },
  { name: "s8", via: "mcp", way: "TCP", keyed: true },
];

/** A commit is shared by as many sends as come together. */
const clients = Array.from(
  { length: 128 },
  (_, index): SenderRole => ({
    name: `h${(index % 4) + 1}`,
    lane: index >> 2,
    via: "http",
    way: index % 2 ? "TCP" : "socket",
    keyed: true,
  }),
);

export const parts = {
  hub: {
    senders: [...commandSenders, ...clients],
    // Three names have two readers, which compete for their mail.
    readers: [
      { name: "ana", command: ["watch"], way: "local" },
      { name: "ana", command: ["inbox"], way: "socket" },
      { name: "bob", command: ["watch"], way: "socket" },
      { name: "bob", command: ["inbox"], way: "local" },
      { name: "cy", command: ["inbox"], way: "local" },
      { name: "cy", command: ["watch", "--count", "50"], way: "TCP" },
      { name: "dee", command: ["watch"], way: "local" },
      { name: "eve", command: ["watch"], way: "TCP" },
      { name: "hal", command: ["stream"], way: "socket" },
      { name: "fay", command: ["mcp"], way: "local" },
    ],
    agents: [],
    kinds: faultKinds.filter((kind) => !isAmong(teamFaults, kind)),
    paceMs: 0,
  },
  team: {
    senders: [
      { name: "s1", via: "mcp", way: "local", keyed: true },
      { name: "s2", via: "mcp", way: "link", keyed: true },
      { name: "s3", via: "mcp", way: "link", keyed: false },
      { name: "s4", via: "http", way: "TCP", keyed: true },
    ],
    readers: [
      { name: "ana", command: ["watch"], way: "local" },
      { name: "gus", command: ["watch"], way: "link" },
    ],
    agents: ["builder", "reviewer"],
    kinds: ["kill sender", "kill reader", "stop lock holder", "fill disk", ...outages, ...teamFaults, "upgrade"],
    paceMs: 100,
  },
} satisfies Record<string, Part>;

export type PartName = keyof typeof parts;

export const asker = "lead";
export const crewRoom = "crew";
export const workerRoles: { name: string; way: Way }[] = [
  { name: "w1", way: "local" },
  { name: "w2", way: "local" },
  { name: "w3", way: "TCP" },
];

/** A whole number from 0 to `below` - 1, which depends only on the seed and on what it is drawn for. */
function draw(seed: number, purpose: string, below: number): number {
  return Bun.hash.xxHash32(purpose, seed) % below;
}

/** Starting a process costs a hundred times what a request does, so in a long run the clients send nearly all. */
const shares = { send: { weight: 2, max: 125 }, mcp: { weight: 10, max: 2500 }, http: { weight: 0.5, max: Infinity } };

export function quota({ senders }: Part, { via }: SenderRole, messages: number): number {
  const whole = senders.reduce((sum, role) => sum + shares[role.via].weight, 0);
  const capped = (way: SenderRole["via"]) => Math.min(shares[way].max, (messages * shares[way].weight) / whole);
  if (via !== "http") return Math.ceil(capped(via));
  const others = senders.filter((role) => role.via !== "http");
  const left = messages - others.reduce((sum, role) => sum + capped(role.via), 0);
  return Math.ceil(left / (senders.length - others.length));
}

export const bodyOf = ({ from, number, size }: Sent) => `${from} ${number} ${'é"\\\n🧗 text '.repeat(size)}.`;

/** Whom messages go to. A model gets only the start of a long one, so those who read as models do are sent none. */
export class Addressees {
  readonly inRoom: string[];
  readonly models: string[];
  /** An event stream is the one reader that takes many messages at a time, so it gets most. */
  readonly #streams: string[];
  readonly #modelsEvery: number;
  readonly #audiences: Map<string, string[]>;

  constructor({ readers, agents }: Part) {
    const namesOf = (roles: ReaderRole[]) => [...new Set(roles.map(({ name }) => name))];
    this.inRoom = namesOf(readers.filter(({ command }) => command[0] !== "mcp"));
    this.models = [...namesOf(readers.filter(({ command }) => command[0] === "mcp")), ...agents];
    this.#modelsEvery = agents.length > 0 ? 2 : 40;
    this.#streams = namesOf(readers.filter(({ command }) => command[0] === "stream"));
    const direct = [...this.inRoom, ...this.models].map((name): [string, string[]] => [name, [name]]);
    this.#audiences = new Map([...direct, [room, this.inRoom]]);
  }

  /** A sender's message of this number. One in 200 is longer than a pipe holds, so that faults land inside lines. */
  draft(seed: number, from: string, number: number, chosen?: string): Sent {
    const roll = (what: string, below: number) => draw(seed, `${from} ${number} ${what}`, below);
    const { inRoom, models } = this;
    const streams = from.includes("-") && roll("stream", 5) > 0 ? this.#streams : [];
    const names = streams.length > 0 ? streams : roll("model", this.#modelsEvery) === 0 ? models : inRoom;
    const to =
      chosen ?? (names === inRoom && roll("room", 20) === 0 ? room : (names[roll("to", names.length)] as string));
    const size = roll("long", 200) === 0 && !models.includes(to) ? roll("size", 8000) : roll("size", 10);
    return { from, to, number, size, audience: this.#audiences.get(to) as string[], told: undefined };
  }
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

/**
 * The release meets an eighth of the faults on single processes. Half as many come while its processes run beside
 * today's, and then a power cut ends the last of them, while what the upgrade wrote is fresh.
 */
function aroundUpgrade<Step extends { kind: FaultKind }>(steps: Step[], upgrade: Step): Step[] {
  const mild = steps.filter(({ kind }) => isAmong(processFaults, kind));
  const count = Math.ceil(mild.length / 16);
  const outage = ["cut power", "kill everything"].flatMap((it) => steps.filter(({ kind }) => kind === it)).slice(0, 1);
  const first = [...mild.slice(0, 2 * count), upgrade, ...mild.slice(2 * count, 3 * count), ...outage];
  return [...first, ...steps.filter((step) => !first.includes(step))];
}

/** Faults come in rounds, each with every kind once, so that even a short run has them all. There is one upgrade. */
export function planFaults(seed: number, messages: number, rounds: number, kinds: FaultKind[]): PlannedFault[] {
  const repeated = kinds.filter((kind) => kind !== "upgrade");
  const shuffled = Array.from({ length: rounds }, (_, round) =>
    repeated
      .map((kind) => ({ kind: kind as FaultKind, round, place: draw(seed, `${round} ${kind}`, 2 ** 32) }))
      .sort((a, b) => a.place - b.place),
  ).flat();
  const upgrades = rounds > 0 && kinds.includes("upgrade");
  const steps = upgrades ? aroundUpgrade(shuffled, { kind: "upgrade", round: 0, place: 0 }) : shuffled;
  const stops = kinds.filter((kind) => kind.startsWith("stop"));
  const upgradeAt = steps.findIndex(({ kind }) => kind === "upgrade");
  return steps.map(({ kind, round }, index) => {
    const roll = (what: string, below: number) => draw(seed, `fault ${index} ${what}`, below);
    const isTurn = round % longStopEvery === 2 && kind === stops[Math.floor(round / longStopEvery) % stops.length];
    const lastsMs = isTurn && index > upgradeAt ? longStopMs : 100 + roll("lasts", 900);
    const after = Math.floor(((index + 0.5 + roll("after", 100) / 100) / (steps.length + 1)) * messages);
    return { kind, after, pick: roll("pick", 2 ** 16), lastsMs };
  });
}
