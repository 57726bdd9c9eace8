/** Agents are woken, come back as they were, and get only the answers that a person gave. */
import { type FaultKind, isAmong, type Ledger, outages, overlap } from "../ledger.ts";
import type { Arrivals } from "./arrivals.ts";
import { gaveUp, isLongStop } from "./repeats.ts";

function unwoken({ nudges }: Ledger, arrivals: Arrivals): string[] {
  return nudges.flatMap(({ message: { to, told }, until }) => {
    const at = arrivals.get(to)?.get(told?.id ?? "")?.at ?? Infinity;
    return at <= until
      ? []
      : `${to} was idle, and had not read ${told?.id} when the wait for it ended at ${until.toFixed(0)} ms`;
  });
}

/** Each run of an agent, with the fault that ended it and the run that came next. */
function successions({ processes, faults }: Ledger) {
  return processes.flatMap((run, index) => {
    if (!run.agent) return [];
    const next = processes.find((other, at) => at > index && other.agent?.name === run.agent?.name);
    const hits = (kind: FaultKind, process?: number) =>
      isAmong(outages, kind) || (kind === "kill agent" && process === index);
    const fault = faults.find((it) => hits(it.kind, it.process) && overlap(it, run));
    return { ...run.agent, run, fault, next };
  });
}

/** After these faults each agent runs again, with the conversation that it had. */
function notBack(ledger: Ledger, kinds: readonly FaultKind[]): string[] {
  return successions(ledger).flatMap(({ name, conversation, fault, next }) => {
    if (!fault || !kinds.includes(fault.kind) || next?.agent?.conversation === conversation) return [];
    const when = `after "${fault.kind}" at ${fault.from.toFixed(0)} ms`;
    return next ? `${name} came back without its conversation ${when}` : `${name} never came back ${when}`;
  });
}

/** A kill of its watcher or of the supervisor, an upgrade and a full disk are no reasons. */
function restartedInVain(ledger: Ledger): string[] {
  return successions(ledger).flatMap(({ name, fault, next }) =>
    next && !(fault && fault.from < next.from)
      ? `${name} was started again at ${next.from.toFixed(0)} ms, though nothing had killed it`
      : [],
  );
}

function misanswered({ requests, faults, hookFailures }: Ledger): string[] {
  return requests.flatMap((request) => {
    const { command, process, got, given, from, until } = request;
    const what = `"${command}", asked at ${from.toFixed(0)} ms,`;
    if (got && !given.some(({ choice }) => choice === got)) return `${what} got the answer ${got}, which nobody gave`;
    // A hook's answer is confirmed by what the agent does next.
    const span = { from: from - 1000, until: until + 10_000 };
    const isHindered =
      hookFailures.some((failure) => gaveUp.test(failure.text) && overlap(failure, span)) ||
      faults.some(
        (it) =>
          overlap(it, span) &&
          (isAmong([...outages, "fill disk"], it.kind) ||
            isLongStop(it) ||
            (it.kind === "kill agent" && it.process === process)),
      );
    const applied = given.filter(({ error }) => !error);
    if (applied.length > 1) return `${what} was answered twice`;
    if (applied[0] && applied[0].choice !== got)
      return `${what} got ${got ?? "nothing"}, though ${applied[0].choice} was said to be applied`;
    return isHindered || (applied[0] && given.length === 1)
      ? []
      : `${what} met no fault, and its answers were ${JSON.stringify(given)}`;
  });
}

export function checkAgents(ledger: Ledger, arrivals: Arrivals) {
  return {
    woken: unwoken(ledger, arrivals),
    restarted: notBack(ledger, ["kill agent"]),
    "left alone": restartedInVain(ledger),
    "back up": notBack(ledger, outages),
    approvals: misanswered(ledger),
  };
}
