/** Who waits for whom, and whether that can ever end by itself. Pure. */
import type { Member } from "../hub.ts";
import type { Owed } from "./owed.ts";

/** `name` is a member's, or that of the room in which nobody has taken it. */
export interface Wait {
  name: string;
  why: string;
}

type Party = Pick<Member, "name" | "state" | "rooms">;

const keyOf = (name: string) => name.toLowerCase();

/** By the name that waits, in lower case, and the oldest first. A blocked task stands for those that hold it up. */
export function waitsIn(owed: Owed[]): Map<string, Wait[]> {
  const byId = new Map(owed.map((it) => [it.id, it]));
  const firstOf = new Map<string, Owed[]>();
  const waits = new Map<string, Map<string, Wait>>();
  // A task waits only for older ones, which come before it.
  for (const it of owed) {
    const before = it.after.flatMap((id) => (byId.has(id) ? (firstOf.get(id) ?? []) : []));
    const first = it.state === "blocked" ? [...new Set(before)] : [it];
    firstOf.set(it.id, first);
    for (const waiter of it.state === "blocked" && it.owner ? [it.from, it.owner] : [it.from]) {
      const own = waits.get(keyOf(waiter)) ?? new Map<string, Wait>();
      waits.set(keyOf(waiter), own);
      for (const { id, kind, owner, to } of first) {
        const name = owner ?? to;
        if (keyOf(name) !== keyOf(waiter) && !own.has(keyOf(name)))
          own.set(keyOf(name), { name, why: `${kind} ${id}` });
      }
    }
  }
  return new Map([...waits].map(([name, own]) => [name, [...own.values()]]));
}

/** The way from `name` to the cause, nearest first: to one that `isCause`, else round a ring, else to where it ends. */
export function chainFrom(name: string, waits: Map<string, Wait[]>, isCause: (name: string) => boolean): Wait[] {
  const chains = new Map<string, Wait[]>([[keyOf(name), []]]);
  let [ring, end]: (Wait[] | undefined)[] = [];
  for (const [from, chain] of chains) {
    const next = waits.get(from) ?? [];
    if (next.length === 0) end ??= chain;
    for (const wait of next) {
      const longer = [...chain, wait];
      const to = keyOf(wait.name);
      if (to === keyOf(name) || chain.some((it) => keyOf(it.name) === to)) ring ??= longer;
      else if (isCause(wait.name)) return longer;
      if (!chains.has(to)) chains.set(to, longer);
    }
  }
  return ring ?? end ?? [...chains.values()].at(-1) ?? [];
}

/** "lead waits for builder (task 7k2m), which waits for reviewer (question 3kq8)". */
export function chainWords(name: string, chain: Wait[]): string {
  return `${name} ${chain.map((wait) => `waits for ${wait.name} (${wait.why})`).join(", which ")}`;
}

/** The names and rooms that wait, if at all, only for each other. An agent is held while idle, or in a `--wait`. */
function heldForGood(agents: Party[], owed: Owed[], waits: Map<string, Wait[]>): Set<string> {
  const inWait = new Set(owed.filter(({ awaited }) => awaited).map(({ from }) => keyOf(from)));
  const isHeld = ({ name, state }: Party) => state === "idle" || (state === "working" && inWait.has(keyOf(name)));
  const rooms = Map.groupBy(
    agents.flatMap((agent) => agent.rooms.map((room) => ({ room, agent }))),
    ({ room }) => keyOf(room),
  );
  const held = new Set([
    ...agents.filter(isHeld).map(({ name }) => keyOf(name)),
    ...[...rooms].flatMap(([room, members]) => (members.every(({ agent }) => isHeld(agent)) ? room : [])),
  ]);
  for (let size = -1; size !== held.size; ) {
    size = held.size;
    for (const name of held) if (waits.get(name)?.some((wait) => !held.has(keyOf(wait.name)))) held.delete(name);
  }
  return held;
}

/** Why the team has stopped, if it has: a ring of waits, or everyone idle while one of them owes something. */
export function stallIn(members: Party[], owed: Owed[]): string | undefined {
  const agents = members.filter(({ state }) => state !== null && state !== "ended" && state !== "dead");
  const waits = waitsIn(owed);
  const held = heldForGood(agents, owed, waits);
  for (const { name } of agents.filter((agent) => held.has(keyOf(agent.name)))) {
    const chain = chainFrom(name, waits, () => false);
    if (keyOf(chain.at(-1)?.name ?? "") === keyOf(name)) return `a ring of waits: ${chainWords(name, chain)}`;
  }
  const isBusy = ({ name, state }: Party) =>
    state !== "idle" &&
    state !== "unknown" &&
    !owed.some(({ from, awaited }) => awaited && keyOf(from) === keyOf(name));
  const due = owed.find(({ state, owner, to }) => state !== "blocked" && held.has(keyOf(owner ?? to)));
  if (!due || agents.some(isBusy)) return undefined;
  const what = `${due.kind} ${due.id} from ${due.from}`;
  return `everyone is idle, but ${due.owner ? `${due.owner} owes ${what}` : `nobody in ${due.to} has taken ${what}`}`;
}
