/** Sees that no owed work stops unseen: its asker hears what holds its owner up, and the people hear of a stall. */
import { sameName } from "../../hub/names.ts";
import { obstacle, owed } from "../../hub/operations/owed.ts";
import type { Obstacle } from "../../hub/owed/obstacles.ts";
import { lastingNeeds, syncNeeds } from "../../needs/store.ts";
import { type Database, unsynced } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import { reportOf } from "../observe.ts";
import type { Agent } from "../record.ts";
import { awaitsUp } from "../reduce.ts";
import type { Hubs } from "./hubs.ts";

/** A person may be about to answer, and a limit about to pass. */
const heldUpMs = 5 * 60_000;

/** A name is between conversations for a moment after `/clear`, and for longer when its person starts it again. */
const endedMs = 10_000;

/** Mail can take this long to start a turn. With the time between looks, a stall is a need within a minute. */
const stallMs = 30_000;

/** How often it looks, and how often while the team has stalled or seems to have. */
const restingMs = 15_000;
const stalledMs = 2000;

const teamSource = "team";
const team = { name: null, host: null, dir: null, socket: null, pane: null };

/** What stops an agent, and from when that is news. */
function obstacleOf(agent: Agent): (Obstacle & { at: number }) | undefined {
  const { state, since, wanted, observed } = agent;
  const is = (text: string, afterMs: number, gone: boolean) => ({
    key: `${state} ${since}`,
    text,
    gone,
    at: since + afterMs,
  });
  if (awaitsUp(wanted)) return undefined;
  if (state === "ended") return is(wanted === "stopped" ? "was stopped" : "has ended", endedMs, true);
  // A restart that works is no news.
  if (state === "dead") return observed.unaided && is("has died, and is not being restarted", 0, true);
  const words = { limited: "been at a limit", failed: "had a failed turn", waiting: "been waiting for a person" };
  if (state !== "limited" && state !== "failed" && state !== "waiting") return undefined;
  return is(`has ${words[state]} for 5 minutes (${reportOf(agent).reason})`, heldUpMs, false);
}

/** Changes whenever what stops any of them does. */
const obstaclesIn = (agents: Agent[]) => agents.map((agent) => obstacleOf(agent)?.key ?? agent.wanted).join();

export class OwedWork {
  /** When an asker is next to be told of an agent that has gone, which the supervisor stays for. */
  pendingAt: number | undefined;
  #obstacles: string | undefined;
  #lookedAt = 0;
  #restMs = restingMs;
  #stalledAt: number | undefined;

  constructor(
    private readonly db: Database,
    private readonly hubs: Hubs,
  ) {}

  isDue(agents: Agent[], now: number): boolean {
    const isTime =
      Math.abs(now - this.#lookedAt) >= this.#restMs || now >= (this.pendingAt ?? Number.POSITIVE_INFINITY);
    return isTime || obstaclesIn(agents) !== this.#obstacles;
  }

  async look(agents: Agent[]): Promise<void> {
    this.#lookedAt = wallMs();
    this.#obstacles = obstaclesIn(agents);
    this.pendingAt = undefined;
    const local = agents.find(({ remote }) => !remote);
    const hub = local && (await this.hubs.of(local));
    const isAway = (name: string | null) => agents.some((it) => awaitsUp(it.wanted) && sameName(it.name, name));
    const all = ((await hub?.call(owed, {}))?.owed ?? []).filter(({ owner }) => !isAway(owner));
    const stall =
      hub && all.length > 0 ? (await import("../../hub/owed/waits.ts")).stallIn(await hub.who(), all) : undefined;
    await this.#keepStall(stall);
    for (const agent of agents) {
      if (agent.remote || all.some(({ owner }) => sameName(owner, agent.name))) await this.#tellAskers(agent);
    }
  }

  async #tellAskers(agent: Agent): Promise<void> {
    const found = obstacleOf(agent);
    const hub = found && (await this.hubs.of(agent));
    if (!found || !hub) return;
    const { at, ...told } = found;
    if (wallMs() < at) {
      this.pendingAt = Math.min(this.pendingAt ?? at, at);
      return;
    }
    // The name may have gone on, to an agent that this machine has no record of.
    const member = (await hub.who()).find(({ name }) => sameName(name, agent.name));
    if (member?.state === agent.state && !member.remote) await hub.call(obstacle, told, { name: agent.name });
  }

  async #keepStall(reason: string | undefined): Promise<void> {
    const { db } = this;
    const isOpen = lastingNeeds(db, teamSource).length > 0;
    this.#stalledAt = reason ? (this.#stalledAt ?? wallMs()) : undefined;
    this.#restMs = reason ? stalledMs : restingMs;
    const lasts = reason !== undefined && (isOpen || wallMs() - (this.#stalledAt ?? 0) >= stallMs);
    if (lasts === isOpen) return;
    const causes = lasts ? [{ key: "stalled", kind: "stalled", status: "STALLED", reason } as const] : [];
    await db.write(() => syncNeeds(db, teamSource, team, causes), unsynced);
  }
}
