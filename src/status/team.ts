/** The one answer to "what is each member doing?", for every command that gives it. */

import { type LocalAgent, localAgents } from "../agents/local.ts";
import { reportOf } from "../agents/observe.ts";
import { env } from "../env.ts";
import type { Hub, Member } from "../hub/hub.ts";
import { owed } from "../hub/operations/owed.ts";
import type { Owed } from "../hub/owed/owed.ts";
import { isGone, shownState, toBasic } from "../hub/states.ts";
import { liveness } from "../process/identity.ts";
import type { Place, Teammate } from "./teammate.ts";
import { withWaits } from "./waits.ts";

const elsewhere: Place = { session: null, dir: null, socket: null, pane: null };

/** A record is the truth and the hub has a copy, unless its process is hidden or the name has since moved on. */
function withRecord(member: Member, record: LocalAgent | undefined): Teammate {
  const unplaced = { ...member, place: elsewhere, restarting: false };
  if (!record || record.remote !== Boolean(env("BELAY_URL"))) return unplaced;
  const { state, reason = null } = reportOf(record);
  const { host, since, session, dir, socket, pane, willRestart } = record;
  const gone = isGone(state);
  const isNewer = !isGone(member.state) && Date.parse(member.since ?? "") > since && member.state !== "unknown";
  if (gone && (member.remote || isNewer)) return unplaced;
  const place = { session: session?.id ?? null, dir, socket, pane };
  const placed = { ...member, place, restarting: willRestart, record };
  if (state === member.state || (!gone && liveness(record.process) !== "alive")) return placed;
  const published = { host, ...toBasic({ state, reason }), since, listening: true, heardAt: null };
  return { ...placed, ...shownState(published), online: !gone || member.listening };
}

async function withRecords(hub: Hub, room?: string): Promise<Teammate[]> {
  // First, since it publishes any death that it finds.
  const records = new Map((await localAgents()).map((record) => [record.name.toLowerCase(), record]));
  return (await hub.who(room)).map((member) => withRecord(member, records.get(member.name.toLowerCase())));
}

/** `known` is what is owed, for a caller that has it already. An older server cannot say, and then nobody waits. */
export async function lookAtTeam(hub: Hub, known?: Owed[]): Promise<Teammate[]> {
  const team = await withRecords(hub);
  return withWaits(team, known ?? (await hub.call(owed, {}).catch(() => undefined))?.owed ?? []);
}

/** As the hub's `who`, with the states that `lookAtTeam` has. */
export async function lookAtMembers(hub: Hub, room?: string): Promise<Member[]> {
  return (await withRecords(hub, room)).map(({ place, restarting, record, ...member }) => member);
}
