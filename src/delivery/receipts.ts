/** Moves delivered mail on: to `seen` when its marker shows, and back to `pending` when it never will. */
import { observe, observeStatus, type Stores } from "../agents/observe.ts";
import { type Agent, readAgent } from "../agents/record.ts";
import type { Observed } from "../agents/reduce.ts";
import { type Session, saveSession } from "../agents/sessions.ts";
import { hosts } from "../hosts/hosts.ts";
import { isSuspended } from "../process/identity.ts";
import { wallMs } from "../time.ts";
import { markerLead, markersIn } from "./frame.ts";
import { isOverdue, type OpenOffer } from "./plan.ts";

/** A hook or a channel has marked what it handed over within this. */
const handOverMs = 5000;

/** A host that writes its transcript late has done so within this. */
const lateMsMax = 60_000;

/** The markers that have entered the conversation since the last scan, and where the next one starts. */
export async function scanTranscript(session: Pick<Session, "host" | "transcript" | "scanned"> & { id?: string }) {
  const { host, transcript, scanned, id = "" } = session;
  const found = (await hosts[host].transcript()).entered?.(transcript, markerLead, scanned, id);
  return { markers: found?.lines.flatMap(markersIn) ?? [], scanned: found?.next ?? scanned, blind: found?.blind };
}

async function confirmFromTranscript({ db, hub }: Stores, session: Session) {
  const { markers, scanned, blind } = await scanTranscript(session);
  if (markers.length > 0) await hub?.confirm({ name: session.name }, markers);
  if (scanned !== session.scanned) await saveSession(db, session, { scanned });
  return { shown: new Set(markers), blind };
}

/** Gives the offers that are still awaited. With "over" for what is known of the session, nothing more can show. */
export async function checkReceipts(stores: Stores, session: Session, known: Observed | "over"): Promise<OpenOffer[]> {
  const { hub } = stores;
  const me = { name: session.name };
  const open = (await hub?.unconfirmed(me)) ?? [];
  if (!hub || open.length === 0) return [];
  const { shown, blind } = await confirmFromTranscript(stores, session);
  const { queueMs, showsMarkers, wake } = hosts[session.host].hooks;
  const isLost = (offer: OpenOffer) =>
    known === "over" || (isOverdue(known, offer, queueMs, wallMs()) && !isSuspended(session.owner));
  const missing = open.filter(({ marker }) => !shown.has(marker));
  const { lost, awaited = [] } = Object.groupBy(missing, (offer) => (isLost(offer) ? "lost" : "awaited"));
  if (!lost) return awaited;
  if (known !== "over" && (await wake?.load())?.holdsQueue?.(session)) return missing;
  const [markers, ids] = [lost.map(({ marker }) => marker), lost.map(({ id }) => id)];
  await (showsMarkers(session) && !blind ? hub.redeliver(me, markers) : hub.ack(me, ids));
  return awaited;
}

/** After a kill no hook runs, so whoever notices gives back what the agent never saw, unless a successor has. */
export async function observeDeath(stores: Stores, agent: Agent): Promise<void> {
  const { name, session } = agent;
  // First, so that whoever sees it dead finds its mail pending.
  const isCurrent = session && readAgent(stores.db, name)?.session?.run === session.run;
  try {
    if (isCurrent) await checkReceipts(stores, session, "over");
  } finally {
    await observe(stores, agent, { kind: "exit" });
  }
}

export function mayShowLate({ session, observed }: Agent, now: number): boolean {
  const justEnded = !observed.turn.open && now - (observed.hookAt ?? 0) < lateMsMax;
  return justEnded && session !== undefined && hosts[session.host].hooks.writesLate === true;
}

/** With no watcher, nobody else would look before the next prompt, and `belay wait` would wait until then. */
export async function confirmLate({ hub }: Stores, session: Session): Promise<void> {
  const me = { name: session.name };
  if (!hub || (await hub.unconfirmed(me)).length === 0) return;
  const { markers } = await scanTranscript(session);
  if (markers.length > 0) await hub.confirm(me, markers);
}

/** What a watcher does regularly for its session, since no hook runs between turns. `putAt` is its last hand-over. */
export function betweenHooks(stores: Stores, current: () => Agent | undefined): (putAt: number) => Promise<void> {
  let awaiting = true;
  return async (putAt) => {
    const agent = current();
    if (!agent?.session || agent.observed.end) return;
    if (agent.observed.turn.open) await observeStatus(stores, agent);
    if (!awaiting && wallMs() - Math.max(putAt, agent.observed.hookAt ?? 0) > handOverMs) return;
    awaiting = (await checkReceipts(stores, agent.session, agent.observed)).length > 0;
  };
}
