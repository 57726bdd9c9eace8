/** Moves delivered mail on: to `seen` when its marker shows, and back to `pending` when it never will. */

import { hosts } from "../hosts/hosts.ts";
import type { Offer } from "../hub/hub.ts";
import { wallMs } from "../time.ts";
import { turnIsOpen } from "./advance.ts";
import { saveSession } from "./records.ts";
import { isStopped, type Session } from "./session.ts";
import type { Stores } from "./stores.ts";

type OpenOffer = Offer & { at: number };

/** Whether the host has had every chance to show this marker. */
function isOverdue(offer: OpenOffer, session: Session, queueMs: number, now: number): boolean {
  // What a session is handed at its start is written down only with its first prompt.
  if (offer.via === "start" && (session.turnAt ?? 0) < offer.at) return false;
  return !turnIsOpen(session) && now - Math.max(session.eventAt, offer.at) >= queueMs;
}

async function confirmFromTranscript({ db, hub }: Stores, session: Session): Promise<Set<string>> {
  const { scanTranscript } = await import("./transcript.ts");
  const { markers, scanned } = scanTranscript(session.transcript, session.scanned, hosts[session.host].hooks.entered);
  if (markers.length > 0) await hub.confirm({ name: session.name }, markers);
  if (scanned !== session.scanned) await saveSession(db, session, { scanned });
  return new Set(markers);
}

/** Gives the offers that are still awaited. `over`: the session has ended, so nothing more can show. */
export async function settleReceipts(stores: Stores, session: Session, over = false): Promise<OpenOffer[]> {
  const { hub } = stores;
  const me = { name: session.name };
  const open = await hub.unconfirmed(me);
  if (open.length === 0) return [];
  const shown = await confirmFromTranscript(stores, session);
  const { queueMs, showsMarkers, wake } = hosts[session.host].hooks;
  const isLost = (offer: OpenOffer) => over || (isOverdue(offer, session, queueMs, wallMs()) && !isStopped(session));
  const missing = open.filter(({ marker }) => !shown.has(marker));
  const { lost, awaited = [] } = Object.groupBy(missing, (offer) => (isLost(offer) ? "lost" : "awaited"));
  if (!lost) return awaited;
  if (!over && (await wake?.load())?.holdsQueue?.(session)) return missing;
  if (showsMarkers(session))
    await hub.redeliver(
      me,
      lost.map(({ marker }) => marker),
    );
  else
    await hub.ack(
      me,
      lost.map(({ id }) => id),
    );
  return awaited;
}
