/** Where a member is, and what it is doing. */
import { iso, wallMs } from "../../time.ts";
import type { BasicState, Member, Report } from "../hub.ts";
import { presenceMs } from "../limits.ts";
import { isGone, isLeased, type ShownState, shownState, toBasic } from "../states.ts";
import type { Parts } from "./parts.ts";
import { liveStream } from "./streams.ts";

export type Presence = ShownState &
  Pick<Member, "online" | "listening" | "instance" | "lastSeenAt" | "machine" | "remote">;

/** What one machine knows of a member. */
export interface PresenceRow {
  listening: boolean | number;
  seen_at: number | null;
  host: string | null;
  state: BasicState | null;
  reason: string | null;
  state_at: number | null;
}

export interface MemberRow extends Omit<PresenceRow, "listening"> {
  id: number;
  name: string;
  human: number;
}

export const memberRows = `SELECT id, name, human, seen_at, host, state, reason, state_at FROM names
  WHERE kind = 'member' AND NOT removed`;

export function presenceRow(parts: Parts, row: MemberRow): PresenceRow & { instance: string | null } {
  const stream = liveStream(parts, row.id);
  const { seen_at, host, state, reason, state_at } = row;
  return {
    listening: stream !== undefined,
    instance: stream?.instance ?? null,
    seen_at,
    host,
    state,
    reason,
    state_at,
  };
}

export function presenceOf({ seen_at, host, state, reason, state_at, ...seen }: PresenceRow) {
  const listening = Boolean(seen.listening);
  const published = { host, state, reason, since: state_at, listening, heardAt: seen_at };
  const live = host !== null && !isGone(state);
  return {
    online: isLeased(published) || (!live && wallMs() - (seen_at ?? 0) < presenceMs),
    listening,
    lastSeenAt: iso(listening ? wallMs() : seen_at),
    ...shownState(published),
  };
}

/** Of the machines that know a member, the one where it most likely is. The first wins a tie. */
export function likeliest(here: Presence, elsewhere: Presence[] = []): Presence {
  const rank = ({ listening, online, lastSeenAt, since, machine }: Presence) =>
    listening ? "3" : `${online ? 2 : Number(machine !== null)}${lastSeenAt ?? since ?? ""}`;
  return elsewhere.reduce((best, other) => (rank(other) > rank(best) ? other : best), here);
}

/** Stores a report, inside a transaction. Gives whether it changes what anyone is shown. */
export function storeReport(parts: Parts, { name, host, state, reason }: Report): boolean {
  const row = parts.db.get<MemberRow>(`${memberRows} AND name = ?`, name);
  if (!row) return false;
  const seen = presenceRow(parts, row);
  const now = wallMs();
  const said = { state, reason: reason || null };
  const stored = state === "unknown" ? { ...said, state: null } : toBasic(said);
  const lasts = shownState({ ...seen, since: seen.state_at, listening: true, heardAt: now }).state === state;
  const sql = "UPDATE names SET host = ?, state = ?, reason = ?, state_at = ?, seen_at = ? WHERE id = ?";
  parts.db.run(sql, host, stored.state, stored.reason, lasts ? seen.state_at : now, isGone(state) ? null : now, row.id);
  const shown = presenceOf(seen);
  return shown.state !== state || shown.reason !== said.reason || shown.host !== host;
}
