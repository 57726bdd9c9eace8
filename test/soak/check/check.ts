/** Judges a run by what senders were told, readers printed and stores held. Pure, and it shares no code with Belay. */
import type { Ledger, Sent } from "../ledger.ts";
import { unexplainedErrors } from "./errors.ts";
import { repeatsIn } from "./repeats.ts";
import { checkTasks } from "./tasks.ts";

const brief = (body: string) => JSON.stringify(body.slice(0, 16));

const overlap = (a: { from: number; until: number }, b: typeof a) => a.from <= b.until && b.from <= a.until;

/** Whether the two were in different stores, and never in the same one. Nothing is promised across a replacement. */
function apart({ stores }: Ledger, ...ids: [string, string]): boolean {
  const holds = stores.map(({ messages }) => ids.map((id) => messages.has(id)));
  return holds.some(([a]) => a) && holds.some(([, b]) => b) && !holds.some(([a, b]) => a && b);
}

/** Whatever was acknowledged is in a store that was live at some moment of that call. */
function unstored({ sent, stores }: Ledger): string[] {
  return sent.flatMap(({ told, body }) => {
    if (!told || stores.some((store) => overlap(store, told) && store.messages.has(told.id))) return [];
    const stale = stores.find(({ messages }) => messages.has(told.id));
    const where = stale ? `only in a store that was replaced at ${stale.until.toFixed(0)} ms` : "in no store";
    return `${told.id} ${brief(body)} was sent at ${told.from.toFixed(0)} ms, and is ${where}`;
  });
}

/** Mail is printed, unless it was still waiting its turn in a store that was replaced. */
function lost(ledger: Ledger): string[] {
  const { sent, printed, stores, faults } = ledger;
  const arrived = new Set(printed.map(({ name, id }) => `${name} ${id}`));
  const enrolments = faults.filter(({ kind }) => kind === "move store aside");
  /** For each name and sender, the next of that sender's messages that did arrive. */
  const next = new Map<string, string>();
  return sent.toReversed().flatMap(({ told, from, audience, body }) => {
    if (!told) return [];
    const { id } = told;
    const store = stores.findLast(({ messages }) => messages.has(id));
    const isLeftFor = (name: string) =>
      store !== stores.at(-1) &&
      store?.messages.get(id)?.includes(name) &&
      !store.messages.has(next.get(`${name} ${from}`) ?? "");
    // While the team is being enrolled again, its room lacks some members.
    const meant = enrolments.some((fault) => overlap(fault, told)) ? [] : audience;
    return [...new Set([...told.owed, ...meant])].flatMap((name) => {
      if (arrived.has(`${name} ${id}`)) next.set(`${name} ${from}`, id);
      else if (!isLeftFor(name)) return `${name} never got ${id} ${brief(body)}`;
      return [];
    });
  });
}

/** Each line is a message that was sent, whole, to that reader, and each message has one id in a store. */
function altered(ledger: Ledger): string[] {
  const { sent, printed } = ledger;
  const byBody = new Map(sent.map((message) => [message.body, message]));
  const ids = new Map(sent.map((message) => [message, message.told?.id]));
  return printed.flatMap(({ id, name, from, to, body }) => {
    const message = byBody.get(body);
    if (message?.from !== from || message.to !== to) return `${name} got ${id} ${brief(body)}, which was not sent so`;
    if (!message.audience.includes(name)) return `${name} got ${id}, which was for ${to}`;
    const known = ids.get(message) ?? id;
    ids.set(message, known);
    return known === id || apart(ledger, known, id) ? [] : `${brief(body)} was stored twice, as ${known} and ${id}`;
  });
}

/** One sender's messages first reach a name in the order that they were sent, whichever reader takes them. */
function disordered(ledger: Ledger): string[] {
  const { sent, printed } = ledger;
  const places = new Map(sent.map(({ body }: Sent, place) => [body, place]));
  const seen = new Set<string>();
  const latest = new Map<string, { id: string; place: number }>();
  return printed.flatMap(({ id, name, from, body }) => {
    const place = places.get(body);
    if (place === undefined || seen.has(`${name} ${id}`)) return [];
    seen.add(`${name} ${id}`);
    const before = latest.get(`${name} ${from}`);
    if (before && before.place > place) {
      return apart(ledger, before.id, id) ? [] : `${name} got ${id} ${brief(body)} after the later ${before.id}`;
    }
    latest.set(`${name} ${from}`, { id, place });
    return [];
  });
}

/** The violations of each promise. */
export function check(ledger: Ledger) {
  const by = ({ process, at }: { process: number; at: number }) =>
    `${ledger.processes[process]?.actor} at ${at.toFixed(0)} ms`;
  return {
    stored: unstored(ledger),
    "none lost": lost(ledger),
    intact: altered(ledger),
    order: disordered(ledger),
    repeats: repeatsIn(ledger).flatMap(({ first, again, cause }) =>
      cause ? [] : `${first.id} was printed by ${by(first)}, and with no fault to explain it by ${by(again)}`,
    ),
    ...checkTasks(ledger),
    errors: unexplainedErrors(ledger),
  };
}
