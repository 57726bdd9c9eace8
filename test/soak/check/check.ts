/** Judges a run by what senders were told and what readers printed. Pure, and it shares no code with Belay. */
import type { Ledger, Sent } from "../ledger.ts";
import { unexplainedErrors } from "./errors.ts";
import { repeatsIn } from "./repeats.ts";

const brief = (body: string) => JSON.stringify(body.slice(0, 16));

function lost({ sent, printed }: Ledger): string[] {
  const arrived = new Set(printed.map(({ name, id }) => `${name} ${id}`));
  return sent.flatMap(({ told, audience, body }) => {
    if (!told) return [];
    const missed = [...new Set([...told.owed, ...audience])].filter((name) => !arrived.has(`${name} ${told.id}`));
    return missed.map((name) => `${name} never got ${told.id} ${brief(body)}`);
  });
}

/** Each line is a message that was sent, whole, to that reader, and each message has one id. */
function altered({ sent, printed }: Ledger): string[] {
  const byBody = new Map(sent.map((message) => [message.body, message]));
  const ids = new Map(sent.map((message) => [message, message.told?.id]));
  return printed.flatMap(({ id, name, from, to, body }) => {
    const message = byBody.get(body);
    if (message?.from !== from || message.to !== to) return `${name} got ${id} ${brief(body)}, which was not sent so`;
    if (!message.audience.includes(name)) return `${name} got ${id}, which was for ${to}`;
    const known = ids.get(message) ?? id;
    ids.set(message, known);
    return known === id ? [] : `${brief(body)} was stored twice, as ${known} and ${id}`;
  });
}

/** One sender's messages first reach a name in the order that they were sent, whichever reader takes them. */
function disordered({ sent, printed }: Ledger): string[] {
  const places = new Map(sent.map(({ body }: Sent, place) => [body, place]));
  const seen = new Set<string>();
  const latest = new Map<string, { id: string; place: number }>();
  return printed.flatMap(({ id, name, from, body }) => {
    const place = places.get(body);
    if (place === undefined || seen.has(`${name} ${id}`)) return [];
    seen.add(`${name} ${id}`);
    const before = latest.get(`${name} ${from}`);
    if (before && before.place > place) return `${name} got ${id} ${brief(body)} after the later ${before.id}`;
    latest.set(`${name} ${from}`, { id, place });
    return [];
  });
}

/** The violations of each promise. */
export function check(ledger: Ledger) {
  const by = ({ process, at }: { process: number; at: number }) =>
    `${ledger.processes[process]?.actor} at ${at.toFixed(0)} ms`;
  return {
    "none lost": lost(ledger),
    intact: altered(ledger),
    order: disordered(ledger),
    repeats: repeatsIn(ledger).flatMap(({ first, again, cause }) =>
      cause ? [] : `${first.id} was printed by ${by(first)}, and with no fault to explain it by ${by(again)}`,
    ),
    errors: unexplainedErrors(ledger),
  };
}
