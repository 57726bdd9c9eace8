/**
 * Judges a run by what senders were told, readers printed and stores held. It is pure, shares no code with Belay, and
 * does a fixed amount of work for each message and each line.
 */
import { type Ledger, overlap, type Print, type Sent } from "../ledger.ts";
import { checkAgents } from "./agents.ts";
import { type Arrivals, arrivalsIn } from "./arrivals.ts";
import { unexplainedErrors } from "./errors.ts";
import { repeatsIn } from "./repeats.ts";
import { checkTasks } from "./tasks.ts";

const brief = ({ from, number }: Sent) => `(${from}'s ${number})`;

/** Whether the two were in different stores, and never in the same one. Nothing is promised across a replacement. */
function apart({ holders }: Ledger, one: string, other: string): boolean {
  const [these, those] = [holders.get(one), holders.get(other)];
  return these !== undefined && those !== undefined && !these.some((store) => those.includes(store));
}

/** Whatever was acknowledged is in a store that was live at some moment of that call. */
function unstored({ sent, holders }: Ledger): string[] {
  return sent.flatMap((message) => {
    const { told } = message;
    const stores = told && holders.get(told.id);
    if (!told || stores?.some((store) => overlap(store, told))) return [];
    const where = stores ? `only in a store that was replaced at ${stores[0]?.until.toFixed(0)} ms` : "in no store";
    return `${told.id} ${brief(message)} was sent at ${told.from.toFixed(0)} ms, and is ${where}`;
  });
}

/** Mail is printed, unless it was still waiting its turn in a store that was replaced. */
function lost({ sent, stores, holders, faults }: Ledger, arrivals: Arrivals): string[] {
  const enrolments = faults.filter(({ kind }) => kind === "move store aside");
  /** For each name and sender, the next of that sender's messages that did arrive. */
  const next = new Map<string, string>();
  return sent.toReversed().flatMap((message) => {
    const { told, from, audience } = message;
    if (!told) return [];
    const { id, owed } = told;
    const isLeftFor = (name: string) => {
      const store = holders.get(id)?.at(-1);
      const isPassed = store && holders.get(next.get(`${name} ${from}`) ?? "")?.includes(store);
      return store !== stores.at(-1) && store?.pending.get(id)?.includes(name) && !isPassed;
    };
    // While the team is being enrolled again, its room lacks some members.
    const asOwed = owed === audience || enrolments.some((fault) => overlap(fault, told));
    return (asOwed ? owed : [...new Set([...owed, ...audience])]).flatMap((name) => {
      if (arrivals.get(name)?.has(id)) next.set(`${name} ${from}`, id);
      else if (!isLeftFor(name)) return `${name} never got ${id} ${brief(message)}`;
      return [];
    });
  });
}

/** Each line is a message that was sent, whole, to that reader, and each message has one id in a store. */
function altered(ledger: Ledger): string[] {
  const unanswered = new Map<Sent, string>();
  return ledger.printed.flatMap(({ id, name, message }) => {
    if (typeof message === "string") return `${name} got ${id}, which was not sent so: ${message}`;
    if (!message.audience.includes(name)) return `${name} got ${id}, which was for ${message.to}`;
    const known = message.told?.id ?? unanswered.get(message) ?? id;
    if (!message.told) unanswered.set(message, known);
    return known === id || apart(ledger, known, id) ? [] : `${brief(message)} was stored twice, as ${known} and ${id}`;
  });
}

/** One sender's messages first reach a name in the order that they were sent, whichever reader takes them. */
function disordered(ledger: Ledger, arrivals: Arrivals): string[] {
  return [...arrivals].flatMap(([name, firsts]) => {
    const latest = new Map<string, Print>();
    return [...firsts.values()].flatMap((print) => {
      const { id, message } = print;
      if (typeof message === "string") return [];
      const before = latest.get(message.from);
      if (before && (before.message as Sent).number > message.number) {
        return apart(ledger, before.id, id) ? [] : `${name} got ${id} ${brief(message)} after the later ${before.id}`;
      }
      latest.set(message.from, print);
      return [];
    });
  });
}

/** The violations of each promise. */
export function check(ledger: Ledger, hasAgents: boolean) {
  const arrivals = arrivalsIn(ledger);
  const by = ({ process, at }: Print) => `${ledger.processes[process]?.actor} at ${at.toFixed(0)} ms`;
  return {
    stored: unstored(ledger),
    "none lost": lost(ledger, arrivals),
    intact: altered(ledger),
    order: disordered(ledger, arrivals),
    repeats: repeatsIn(ledger).flatMap(({ first, again, cause }) =>
      cause ? [] : `${first.id} was printed by ${by(first)}, and with no fault to explain it by ${by(again)}`,
    ),
    ...(hasAgents ? checkAgents(ledger, arrivals) : checkTasks(ledger)),
    errors: unexplainedErrors(ledger),
  };
}
