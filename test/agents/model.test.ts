/** The reducer and the plan, against a host that does things in any order, drops what it likes and gets killed. */
import { expect, test } from "bun:test";
import fc from "fast-check";
import { type Observation, reduce, standingOf, unobserved } from "../../src/agents/reduce.ts";
import { isOverdue, type Occasion, type OpenOffer, plan } from "../../src/delivery/plan.ts";
import type { Step } from "../../src/hosts/hook-profile.ts";
import { hosts } from "../../src/hosts/hosts.ts";
import { runs } from "../fuzz/support/fuzz.ts";

const profile = hosts.claude.hooks;
const session = { unchecked: false, unattended: false, headless: false, startedAt: 0 };

const steps: Step[] = ["start", "prompt", "tool", "tool-end", "asking", "answered", "turn-end", "halt", "limit", "end"];
const states = ["idle", "working", "waiting", "limited", "failed", "unknown"] as const;
const action = <const Is extends string, Fields extends object>(
  is: Is,
  fields: { [K in keyof Fields]: fc.Arbitrary<Fields[K]> },
) => fc.record(fields).map((values) => ({ is, ...(values as Fields) }));

const hook = action("hook", {
  step: fc.constantFrom(...steps),
  tool: fc.constantFrom("A", "B"),
  subagent: fc.boolean(),
  cause: fc.constantFrom(undefined, "a 401"),
});
const actions = fc.oneof(
  { weight: 6, arbitrary: hook },
  { weight: 3, arbitrary: action("send", {}) },
  { weight: 3, arbitrary: action("try", { by: fc.constantFrom("wake", "monitor") }) },
  {
    weight: 2,
    arbitrary: action("look", { kind: fc.constantFrom("status", "screen"), state: fc.constantFrom(...states) }),
  },
  { weight: 2, arbitrary: action("host", { shows: fc.boolean() }) },
  action("switch", { onScreen: fc.boolean(), byHook: fc.boolean() }),
  action("stuck", { why: fc.constantFrom(undefined, "frozen") }),
  action("listener", { there: fc.boolean() }),
  action("wait", { ms: fc.constantFrom(500, 20_000, 600_000) }),
  action("kill", {}),
  action("restart", {}),
);
type Action = typeof actions extends fc.Arbitrary<infer Value> ? Value : never;

class World {
  known = unobserved;
  now = 10_000;
  alive = true;
  onScreen = true;
  listening = true;
  sent = 0;
  pending: string[] = [];
  offers: OpenOffer[] = [];
  /** What the host has taken, and has yet to put into its conversation or to drop. */
  inHost: string[] = [];
  seen = new Set<string>();
  #wokeAt = 0;

  constructor(private readonly reached: Set<string>) {}

  #observe(seen: Observation): void {
    this.known = reduce(this.known, seen);
  }

  #offerAgain(lost: (offer: OpenOffer) => boolean): void {
    this.pending.push(...this.offers.filter(lost).map(({ id }) => id));
    this.offers = this.offers.filter((offer) => !lost(offer));
  }

  #attempt(occasion: Occasion): void {
    const next = plan(this.known, occasion, this.now);
    if (this.pending.length === 0) return;
    this.reached.add(`${occasion.by} ${next.do}`);
    if (next.do === "offer again") this.#offerAgain(({ marker }) => next.markers.includes(marker));
    if (next.do === "hold" || next.do === "offer again") return;
    expect({ alive: this.alive, onScreen: this.onScreen }).toEqual({ alive: true, onScreen: true });
    const { state } = standingOf("running", this.known, this.now);
    if (occasion.by === "hook") expect(this.offers.filter(({ via }) => via !== "hook")).toEqual([]);
    else expect(["failed", "ended", "dead"]).not.toContain(state);
    if (occasion.by === "wake") this.#wokeAt = this.now;
    for (const id of this.pending.splice(0)) {
      this.offers.push({ id, marker: id, session: "s", via: occasion.by, at: this.now });
      this.inHost.push(id);
    }
  }

  #hook({ step, tool, subagent, cause }: Extract<Action, { is: "hook" }>): void {
    const { now: at, listening, offers } = this;
    this.#observe({ kind: "hook", at, step, subagent, cause, call: { tool } });
    if (subagent) return;
    // A host starts or prompts only the conversation that it shows.
    if (step === "start" || step === "prompt") this.onScreen = true;
    const reachesModel = profile.carries.includes(step);
    const facts = { session, profile, step, reachesModel, personal: step === "prompt", watched: listening };
    this.#attempt({ by: "hook", ...facts, offers, listening });
  }

  do(action: Action): void {
    const { now, offers } = this;
    if (action.is === "hook") this.#hook(action);
    if (action.is === "send") this.pending.push(String(++this.sent));
    if (action.is === "try" && this.listening)
      this.#attempt({ by: action.by, session, suspended: false, wokeAt: this.#wokeAt, startMs: 1000, offers });
    if (action.is === "look") this.#observe({ ...action, at: now });
    if (action.is === "stuck") this.#observe({ kind: "stuck", why: action.why });
    if (action.is === "listener") this.listening = action.there;
    if (action.is === "wait") this.now += action.ms;
    if (action.is === "switch") {
      const { onScreen, byHook } = action;
      this.onScreen = onScreen;
      this.#observe(
        byHook ? { kind: "hook", at: now, step: onScreen ? "start" : "leave" } : { kind: "conversation", onScreen },
      );
    }
    if (action.is === "host") {
      const id = this.inHost.shift();
      if (id && action.shows && this.alive) this.seen.add(id);
      this.offers = offers.filter((offer) => !this.seen.has(offer.id));
    }
    if (action.is === "kill") {
      this.alive = false;
      this.#observe({ kind: "exit" });
    }
    if (action.is === "restart" && this.known.end)
      Object.assign(this, { known: unobserved, alive: true, onScreen: true, inHost: [] });
    this.now += 10;
    this.#offerAgain((offer) => Boolean(this.known.end) || isOverdue(this.known, offer, profile.queueMs, this.now));
    const { state } = standingOf("running", this.known, this.now);
    this.reached.add(state);
    if (!this.alive) expect(["dead", "ended"]).toContain(state);
  }
}

const own = (step: Step): Action => ({ is: "hook", step, tool: "A", subagent: false, cause: undefined });

test("in any order of events and kills, no mail is lost or goes astray, and the dead stay dead", () => {
  const reached = new Set<string>();
  const property = fc.property(fc.array(actions, { maxLength: 60, size: "max" }), (played) => {
    const world = new World(reached);
    // Afterwards a person has one good turn with it. From there, only its watcher is left to get the mail through.
    const calm: Action[] = [{ is: "restart" }, own("prompt"), own("turn-end"), { is: "listener", there: true }];
    for (const action of [...played, ...calm]) world.do(action);
    world.do({ is: "wait", ms: 60_000 });
    world.do({ is: "try", by: "wake" });
    while (world.inHost.length > 0) world.do({ is: "host", shows: true });
    expect(world.seen.size).toBe(world.sent);
  });
  fc.assert(property, runs(600));
  const plans = ["hook hand over", "hook hold", "hook offer again", "wake wake", "wake hold", "monitor hand over"];
  expect([...reached]).toEqual(expect.arrayContaining([...plans, ...states, "stuck", "dead", "ended"]));
});
