/** Runs each route once for each need that is still open at the route's time. */

import { errorMessage } from "../../errors.ts";
import type { Hub } from "../../hub/hub.ts";
import { routeMsMax, runCommand } from "../../needs/alerts/command.ts";
import { dropContexts, hasSpentContexts } from "../../needs/alerts/context.ts";
import { recordOutcome } from "../../needs/alerts/failures.ts";
import { type Alert, isOutdated, type Plan, planAlerts } from "../../needs/alerts/plan.ts";
import { messageOf } from "../../needs/alerts/routes.ts";
import { needNoticeEnd } from "../../needs/list.ts";
import { loadRecords } from "../../pane/record.ts";
import { type Database, unsynced } from "../../store/database.ts";
import { inTime, wallMs } from "../../time.ts";
import { readAgent } from "../record.ts";
import type { Hubs } from "./hubs.ts";

/** The waits before the further tries of a route that fails: long enough for a laptop to find its network again. */
const retriesMs = [5000, 20_000, 60_000];

/** How often it looks for a person to write to, while a need is open and the hub has none. */
const peopleMs = 10_000;

/** The supervisor's. It starts no job whose name is under way, and reports what one throws. */
interface Jobs {
  start(job: string, work: () => Promise<unknown>): void;
  failed(error: unknown): Promise<void>;
}

function tooLate(): never {
  throw new Error(`it took more than ${routeMsMax / 1000}s`);
}

export class Alerts {
  #plan: Plan | undefined;
  /** When to look again, for each need whose mail has nobody to go to. That keeps no supervisor running. */
  readonly #unaddressed = new Map<string, number>();

  constructor(
    private readonly db: Database,
    private readonly hubs: Hubs,
    private readonly jobs: Jobs,
  ) {}

  /** The ids of the open needs, at the last look. */
  get needs(): string[] {
    return this.#plan?.needs.map(({ id }) => id) ?? [];
  }

  async #replan(): Promise<Plan> {
    const { db } = this;
    this.#plan = await planAlerts(db, this.#plan);
    for (const { error } of this.#plan.configs.values()) if (error) await this.jobs.failed(error);
    for (const id of this.#unaddressed.keys()) if (!this.needs.includes(id)) this.#unaddressed.delete(id);
    if (hasSpentContexts(db)) this.jobs.start("contexts", () => db.write(() => dropContexts(db), unsynced));
    return this.#plan;
  }

  /** The hub of the need's agent, or else of the watchdog that found the need. */
  async #hubFor({ need: { name }, context: { env } }: Alert): Promise<Hub> {
    const agent = name === null ? undefined : readAgent(this.db, name);
    const hub = (agent && (await this.hubs.of(agent))) ?? (await this.hubs.named(env, agent?.remote));
    if (!hub) throw new Error("its hub cannot be reached");
    return hub;
  }

  async #hasAddressee(alert: Alert): Promise<boolean> {
    const members = this.#hubFor(alert).then((hub) => hub.who());
    // A hub that is away is a failure, and the try will say so.
    return (await inTime(members, routeMsMax, tooLate).catch(() => undefined))?.some(({ human }) => human) ?? true;
  }

  async #send(alert: Alert): Promise<unknown> {
    const { route, context } = alert;
    const { socket, pane } = alert.need;
    const need = {
      ...alert.need,
      target: loadRecords(this.db, socket ?? "").findLast((it) => it.pane === pane)?.target,
    };
    if ("run" in route) return runCommand(route, need, context);
    if (route.key === "mail") {
      const text = `${messageOf(need, { where: false })}${needNoticeEnd}`;
      return inTime(
        this.#hubFor(alert).then((hub) => hub.tellPeople(text)),
        routeMsMax,
        tooLate,
      );
    }
    const { showMessage } = await import("../../pane/tmux/control.ts");
    return inTime(showMessage({ socket: socket ?? "", env: context.env }, messageOf(need)), routeMsMax, tooLate);
  }

  async #run(alert: Alert): Promise<void> {
    const { db } = this;
    const { need, route, context, tries } = alert;
    if (route.key === "mail") {
      const addressed = await this.#hasAddressee(alert);
      if (!addressed) return void this.#unaddressed.set(need.id, wallMs() + peopleMs);
      this.#unaddressed.delete(need.id);
    }
    // Recorded first: a command outlives a supervisor that is killed, so the next must not run it again.
    const claim = `INSERT INTO alerts SELECT id, ?1, ?2 + 1, NULL FROM needs WHERE id = ?3 AND closedAt IS NULL
      ON CONFLICT DO UPDATE SET tries = ?2 + 1, retryAt = NULL WHERE tries = ?2`;
    if (!(await db.write(() => db.run(claim, route.key, tries, need.id), unsynced))) return;
    const failure = await this.#send(alert).then(() => undefined, errorMessage);
    const waitMs = failure === undefined ? undefined : retriesMs[tries];
    await db.write(() => {
      recordOutcome(db, route, context.config, failure);
      const sql = "UPDATE alerts SET retryAt = ? WHERE need = ? AND route = ?";
      if (waitMs !== undefined) db.run(sql, wallMs() + waitMs, need.id, route.key);
    }, unsynced);
  }

  /** Starts what is due. Gives when the next alert is, if one is to come. `changed`: the store has, since the last call. */
  async step(changed: boolean): Promise<number | undefined> {
    const { alerts } = this.#plan && !changed && !isOutdated(this.#plan) ? this.#plan : await this.#replan();
    let next: number | undefined;
    for (const alert of alerts) {
      const { need, route, at } = alert;
      const lookAt = route.key === "mail" ? this.#unaddressed.get(need.id) : undefined;
      if (wallMs() >= (lookAt ?? at)) this.jobs.start(`alert ${need.id} ${route.key}`, () => this.#run(alert));
      else if (lookAt === undefined) next = Math.min(next ?? at, at);
    }
    return next;
  }
}
