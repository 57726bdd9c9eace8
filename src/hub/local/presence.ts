/** Where a member is, and what it is doing. */
import { wallMs } from "../../time.ts";
import type { Activity, Member } from "../hub.ts";
import { presenceMs } from "../limits.ts";
import { iso } from "./messages.ts";
import { readNoted } from "./noted.ts";
import type { Parts } from "./parts.ts";
import { liveStream } from "./streams.ts";

export type Presence = Pick<
  Member,
  "online" | "listening" | "instance" | "lastSeenAt" | "activity" | "machine" | "remote"
>;

/** What one machine knows of a member. */
export interface Sighting {
  listening: boolean | number;
  seen_at: number | null;
  host: string | null;
  state: Activity["state"] | null;
  reason: string | null;
  state_at: number | null;
}

export interface MemberRow extends Omit<Sighting, "listening"> {
  id: number;
  name: string;
  human: number;
}

export const memberRows = `SELECT id, name, human, seen_at, host, state, reason, state_at FROM names
  WHERE kind = 'member' AND NOT removed`;

export function sighting(parts: Parts, row: MemberRow): Sighting & { instance: string | null } {
  const stream = liveStream(parts, row.id);
  const noted = row.host ? readNoted(parts.state, row.name) : undefined;
  const { seen_at, host, state, reason, state_at } = row;
  return {
    ...{ listening: stream !== undefined, instance: stream?.instance ?? null, seen_at, host },
    ...(noted ? { state: noted.state, reason: null, state_at: noted.at } : { state, reason, state_at }),
  };
}

export function presenceOf({ listening, seen_at, host, state, reason, state_at }: Sighting) {
  return {
    online: Boolean(listening) || wallMs() - (seen_at ?? 0) < presenceMs,
    listening: Boolean(listening),
    lastSeenAt: iso(listening ? wallMs() : seen_at),
    activity: host && state ? { host, state, ...(reason ? { reason } : {}), since: iso(state_at ?? 0) } : null,
  };
}

/** Of the machines that know a member, the one where it most likely is. The first wins a tie. */
export function likeliest(here: Presence, elsewhere: Presence[] = []): Presence {
  const rank = ({ listening, online, lastSeenAt, activity, machine }: Presence) =>
    listening ? "3" : `${online ? 2 : Number(machine !== null)}${lastSeenAt ?? activity?.since ?? ""}`;
  return elsewhere.reduce((best, other) => (rank(other) > rank(best) ? other : best), here);
}
