/** A message may come again only if a fault fell between its claim and its mark, and could keep it from being marked. */
import type { Fault, Ledger, Lifetime, Print } from "../ledger.ts";

/** The manual's promise: marks are written in groups of at most this many. */
export const unmarkedMax = 64;

/** A claim lapses after 10 s, some of which may have passed before a stop began. */
export const lapsingStopMs = 8000;

export interface Repeat {
  first: Print;
  again: Print;
  cause?: Fault;
}

/** When each printed message can have been claimed and not yet marked. */
function exposures({ printed, processes }: Ledger): Map<Print, { from: number; until: number }> {
  const spans = new Map<Print, { from: number; until: number }>();
  for (const [process, prints] of Map.groupBy(printed, (print) => print.process)) {
    const { from, until } = processes[process] as Lifetime;
    for (const [index, print] of prints.entries()) {
      spans.set(print, {
        from: prints[index - unmarkedMax]?.at ?? from,
        until: prints[index + unmarkedMax]?.at ?? until,
      });
    }
  }
  return spans;
}

/** A closed pipe, a killed sender and a short stop excuse nothing. */
function canUnmark(fault: Fault, print: Print, { remote }: Lifetime, isLast: boolean): boolean {
  // A watcher that must end does not wait long for the line that it has in the pipe.
  if (fault.kind === "kill watcher's owner") return fault.process === print.process && isLast;
  if (fault.kind === "kill reader") return fault.process === print.process;
  if (fault.kind === "kill server") return remote;
  // Whoever is stopped may hold the store's write lock, which a mark needs.
  if (fault.kind.startsWith("stop")) return fault.until - fault.from >= lapsingStopMs;
  // A restore undoes the marks made since its backup, and a store that has been moved takes no more.
  return fault.kind === "fill disk" || fault.kind === "restore store" || fault.kind === "move store aside";
}

export function repeatsIn(ledger: Ledger): Repeat[] {
  const spans = exposures(ledger);
  const lastLines = new Map(ledger.printed.map((print) => [print.process, print]));
  const causeFor = (print: Print, before: number) => {
    const { from, until } = spans.get(print) as { from: number; until: number };
    const reader = ledger.processes[print.process] as Lifetime;
    const isLast = lastLines.get(print.process) === print;
    const overlaps = (fault: Fault) => fault.from <= Math.min(until, before) && fault.until >= from;
    return ledger.faults.findLast((fault) => overlaps(fault) && canUnmark(fault, print, reader, isLast));
  };
  const last = new Map<string, Print>();
  return ledger.printed.flatMap((again) => {
    const first = last.get(`${again.name} ${again.id}`);
    last.set(`${again.name} ${again.id}`, again);
    if (!first) return [];
    // A line can wait in the pipe of a reader that has lost its claim, and so be read after its own repeat.
    const overtaken = first.process !== again.process && causeFor(again, first.at);
    return { first, again, cause: causeFor(first, again.at) ?? (overtaken || undefined) };
  });
}
