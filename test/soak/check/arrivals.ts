import type { Ledger, Print } from "../ledger.ts";

/** For each name, the first print of each id, in the order that they were read. */
export type Arrivals = Map<string, Map<string, Print>>;

const known = new WeakMap<Ledger, Arrivals>();

/** Call it once the run is over. */
export function arrivalsIn(ledger: Ledger): Arrivals {
  const arrivals = known.get(ledger) ?? new Map();
  if (known.has(ledger)) return arrivals;
  for (const print of ledger.printed) {
    if (!arrivals.has(print.name)) arrivals.set(print.name, new Map());
    const firsts = arrivals.get(print.name);
    if (!firsts.has(print.id)) firsts.set(print.id, print);
  }
  known.set(ledger, arrivals);
  return arrivals;
}
