/** The one answer to "what needs a person?", for every command and route that gives it. */
import { RefusedError, UnknownError } from "../errors.ts";
import type { Hub } from "../hub/hub.ts";
import { sameName } from "../hub/names.ts";
import { type FailingRoute, failingRoutes } from "../needs/alerts/failures.ts";
import { isAnswerable } from "../needs/approvals/answerable.ts";
import type { GivenAnswer } from "../needs/approvals/decide.ts";
import { fromPublished, fromStored, inOrder, type Need } from "../needs/list.ts";
import { agentSource, dismissNeed, findNeeds, openNeeds, type StoredNeed } from "../needs/store.ts";
import { type Outage, outages } from "../pane/outage.ts";
import { system } from "../process/read.ts";
import type { Database } from "../store/database.ts";
import { looking } from "../store/existing.ts";
import { quoted } from "../text/escape.ts";
import { nextStep } from "./attention.ts";
import { lookAtTeam } from "./team.ts";
import type { Teammate } from "./teammate.ts";

export interface Attention {
  needs: Need[];
  failing: FailingRoute[];
  /** The teams that are down, and were not taken down. */
  outages?: Outage[];
}

/** A record says nothing of a name that has moved to another machine, or has left the team since it died. */
function counts({ name, source, kind, closedAt }: StoredNeed, team: Teammate[]): boolean {
  if (name === null || closedAt !== null || !sameName(source, agentSource(name))) return true;
  const member = team.find((it) => sameName(it.name, name));
  return member ? member.record !== undefined : kind !== "dead";
}

/** Whether a request can be answered depends on a hook or a screen, and so is found out at each look. */
function storedNeeds(db: Database, all: boolean) {
  const needs = all ? findNeeds(db, "TRUE") : openNeeds(db);
  return Promise.all(needs.map(async (need) => ({ ...need, answerable: await isAnswerable(db, need) })));
}

/** `all` adds those that have closed. */
export async function attentionTo(team: Teammate[], { all = false } = {}): Promise<Attention> {
  const isMember = (name: string) => team.some((it) => it.record && sameName(it.name, name));
  const read = async (db: Database | undefined) =>
    db && { stored: await storedNeeds(db, all), failing: await failingRoutes(db), outages: outages(db, isMember) };
  const own = system.sandboxed() ? undefined : await looking(read).catch(() => undefined);
  const stored = own?.stored.filter((need) => counts(need, team)) ?? [];
  const hasStored = ({ name }: Teammate) => stored.some((it) => !it.closedAt && sameName(it.name, name));
  const others = team.filter((member) => !(own && member.record) && !hasStored(member));
  const needs = inOrder([...stored.map(fromStored), ...others.flatMap(fromPublished)]);
  return { needs, failing: own?.failing ?? [], outages: own?.outages };
}

export async function lookAtNeeds(hub: Hub, options?: { all?: boolean }): Promise<Need[]> {
  return (await attentionTo(await lookAtTeam(hub), options)).needs;
}

function keptHere(known: Need[], id: string, verb: string): Need {
  const need = known.find((it) => it.id === id);
  if (!need) throw new UnknownError(`no need has the id ${quoted(id)}`, { hint: "See: belay needs" });
  if (need.where) return need;
  const hint = `${verb} it ${need.machine ? `on ${need.machine}` : "where it runs, outside any sandbox"}`;
  throw new RefusedError(`the need of ${need.name} is not kept here`, { hint });
}

export async function answerNeed(hub: Hub, typed: string, given: GivenAnswer): Promise<Need> {
  const need = keptHere(await lookAtNeeds(hub, { all: true }), typed.toLowerCase(), "answer");
  const { decide } = await import("../needs/approvals/decide.ts");
  const whereToGo = nextStep({ ...need, answerable: false });
  return fromStored(await looking((db) => decide({ db: db as Database, hub }, need.id, given, whereToGo)));
}

/** Closes all of them, or none. One that has closed already stays as it is. */
export async function dismissNeeds(hub: Hub, typed: string[]): Promise<Need[]> {
  const ids = [...new Set(typed.map((id) => id.toLowerCase()))];
  const known = await lookAtNeeds(hub, { all: true });
  for (const id of ids) keptHere(known, id, "dismiss");
  return looking(async (db) => {
    await db?.write(() => {
      for (const id of ids) dismissNeed(db, id);
    });
    return db ? ids.flatMap((id) => findNeeds(db, "id = ?", id)).map(fromStored) : [];
  });
}
