/** A message may come again only if a fault fell between its claim and its mark, and could keep it from being marked. */
import {
  type Fault,
  isAmong,
  isServed,
  type Ledger,
  type Lifetime,
  machineOf,
  outages,
  overlap,
  type Print,
  replacements,
} from "../ledger.ts";
import { arrivalsIn } from "./arrivals.ts";

/** The manual's promise: marks are written in groups of at most this many. */
const unmarkedMax = 64;

/** As many of the shortest as a hook hands over at once. */
const handedMax = 200;

/** A claim lapses after 10 s, some of which may have passed before a stop began. */
export const isLongStop = ({ kind, from, until }: Fault) => kind.startsWith("stop") && until - from >= 8000;

/** A hook has less patience than any other command, so a busy machine is enough to make it give up. */
export const gaveUp = /stayed locked|did not answer in time/;

export interface Repeat {
  first: Print;
  again: Print;
  cause?: string;
}

/** A closed pipe, a killed sender, link or supervisor, an upgrade and a short stop excuse nothing. */
function canUnmark(fault: Fault, print: Print, { way, lines }: Lifetime): boolean {
  const { kind } = fault;
  // A watcher that must end does not wait long for the line that it has in the pipe.
  if (kind === "kill watcher's owner") return fault.process === print.process && print.line === lines.length - 1;
  if (isAmong(["kill reader", "kill agent", "kill live watcher"], kind)) return fault.process === print.process;
  if (kind === "kill server") return isServed(way);
  // Whoever is stopped may hold the store's write lock, which a mark needs. A restore undoes the marks made since its
  // backup, and a store that has been moved takes no more.
  return isLongStop(fault) || isAmong(["fill disk", ...replacements, ...outages], kind);
}

function causeFor({ processes, faults, hookFailures }: Ledger, print: Print, before: number): string | undefined {
  const reader = processes[print.process] as Lifetime;
  const reach = reader.agent ? handedMax : unmarkedMax;
  const from = reader.lines[print.line - reach] ?? reader.from;
  const unmarked = { from, until: Math.min(before, reader.lines[print.line + reach] ?? reader.until) };
  const fault = faults.findLast((it) => {
    // Marks are not synced, so a power cut can take back all since the last send.
    const since = it.synced?.[machineOf(reader.way)] ?? it.from;
    return it.from <= before && since <= unmarked.until && it.until >= from && canUnmark(it, print, reader);
  });
  const hookGaveUp = reader.agent && hookFailures.some((it) => gaveUp.test(it.text) && overlap(it, unmarked));
  return fault?.kind ?? (hookGaveUp ? "a hook that gave up" : undefined);
}

export function repeatsIn(ledger: Ledger): Repeat[] {
  const arrivals = arrivalsIn(ledger);
  const latest = new Map<Print, Print>();
  return ledger.printed.flatMap((again) => {
    const original = arrivals.get(again.name)?.get(again.id) as Print;
    if (original === again) return [];
    const first = latest.get(original) ?? original;
    latest.set(original, again);
    // A line can wait in the pipe of a reader that has lost its claim, and so be read after its own repeat.
    const overtaken = () => (first.process === again.process ? undefined : causeFor(ledger, again, first.at));
    return { first, again, cause: causeFor(ledger, first, again.at) ?? overtaken() };
  });
}
