import type { InferOutput } from "valibot";
import { checkDraft } from "../../hub/draft.ts";
import type { Activity, Actor, Draft, Hub, LogQuery, Member, NotifyLevel, ReadOptions, Report } from "../../hub/hub.ts";
import { sameName } from "../../hub/names.ts";
import { standingOf, toBasic } from "../../hub/states.ts";
import { after } from "../../time.ts";
import * as shapes from "../api/shapes.ts";
import { ForbiddenError, speaksOnlyAs, UnavailableError } from "../failures.ts";
import { labelCharactersMax } from "../limits.ts";
import { followChanges } from "./changes.ts";
import { RemoteReader } from "./remote-reader.ts";
import type { Wire } from "./wire.ts";

/** The message is stored by then, and its sender should not be kept for a courtesy. */
const blockedMsMax = 1_000;

function onlyLocally(action: string): ForbiddenError {
  return new ForbiddenError(`a token cannot ${action}`, { hint: "do it on the hub's machine, without BELAY_URL" });
}

/** An older server gives only `activity`, from which the exact state follows as it would have there. */
function withState(member: InferOutput<typeof shapes.Member>): Member {
  if (member.state !== undefined) return member as Member;
  const { activity, listening, lastSeenAt, online } = member;
  const time = (at?: string | null) => (at ? Date.parse(at) : null);
  const { host = null, state = null, reason = null, since } = activity ?? {};
  const standing = standingOf({ host, state, reason, since: time(since), listening, heardAt: time(lastSeenAt) });
  return { ...member, ...standing, online: online && (listening || standing.state !== "unknown") };
}

/** The hub behind `belay hub serve`, as one name may use it. */
export class RemoteHub implements Hub {
  #name: string | undefined;

  constructor(private readonly wire: Wire) {}

  async identify() {
    this.#name ??= (await this.wire.call(shapes.Membership, { path: "me" })).name;
    return this.#name;
  }

  /** Every session that has the token is the token's name already. */
  async bind(_keys: string[], name: string | undefined) {
    if (name === undefined) return;
    const own = await this.identify();
    if (!sameName(name, own)) throw speaksOnlyAs(own, name);
  }

  join({ name, human }: Actor, rooms: string[]) {
    return this.wire.call(shapes.Membership, { path: "me/join", as: name, body: { rooms, human } });
  }

  leave(me: Actor, rooms: string[]) {
    return this.wire.call(shapes.Membership, { path: "me/leave", as: me.name, body: { rooms } });
  }

  notify(me: Actor, level: NotifyLevel, room?: string) {
    return this.wire.call(shapes.Membership, { path: "me/notify", as: me.name, body: { level, room } });
  }

  async who(room?: string) {
    return (await this.wire.call(shapes.Members, { path: "members", query: { room } })).members.map(withState);
  }

  async rooms() {
    return (await this.wire.call(shapes.Rooms, { path: "rooms" })).rooms;
  }

  onChange(listener: () => void) {
    const following = new AbortController();
    void followChanges(this.wire, listener, following.signal);
    return () => following.abort();
  }

  async send(me: Actor, draft: Draft) {
    checkDraft(draft);
    if (me.human) await this.join(me, []);
    // With a key, an attempt whose answer was lost is stored once however often it is repeated.
    const body = { ...draft, key: draft.key ?? crypto.randomUUID() };
    try {
      return await this.wire.call(shapes.TrackedMessage, { path: "messages", as: me.name, body });
    } catch (cause) {
      if (!(cause instanceof UnavailableError)) throw cause;
      const key = draft.key === undefined ? `--key ${body.key}` : "the same --key";
      throw new UnavailableError(cause.message, { hint: `${cause.hint}. It is safe to send again with ${key}`, cause });
    }
  }

  async blocked(id: string) {
    const late = new AbortController();
    const cancel = after(blockedMsMax, () => late.abort());
    const ask = { path: `messages/${encodeURIComponent(id)}/blocked`, signal: late.signal };
    return (await this.wire.once(shapes.Blocked, ask).finally(cancel)).blocked;
  }

  async read(me: Actor, options: ReadOptions = {}) {
    if (me.human) await this.join(me, []);
    const reader = new RemoteReader(this.wire, me, options);
    await reader.open();
    return reader;
  }

  async ack(me: Actor, ids: string[]) {
    return (await this.wire.call(shapes.Marks, { path: "acks", as: me.name, body: { ids } })).receipts;
  }

  async requeue(me: Actor, ids: string[]) {
    return (await this.wire.call(shapes.Marks, { path: "requeues", as: me.name, body: { ids } })).receipts;
  }

  async unconfirmed(me: Actor) {
    return (await this.wire.call(shapes.Offers, { path: "offers", as: me.name })).offers;
  }

  async confirm(me: Actor, markers: string[]) {
    return (await this.wire.call(shapes.Ids, { path: "offers/confirm", as: me.name, body: { markers } })).ids;
  }

  async redeliver(me: Actor, markers: string[]) {
    return (await this.wire.call(shapes.Ids, { path: "offers/redeliver", as: me.name, body: { markers } })).ids;
  }

  async report(me: Actor, activity: Activity) {
    const { state, reason } = toBasic({ state: activity.state, reason: activity.reason || null });
    const body = { host: activity.host, state, reason: reason?.slice(0, labelCharactersMax) };
    await this.wire.call(shapes.Done, { path: "me/activity", as: me.name, body });
  }

  async reportAll(reports: Report[]) {
    const own = await this.identify();
    for (const report of reports) if (sameName(report.name, own)) await this.report(report, report);
  }

  async resetHops(me: Actor, cause: "tool" | "person") {
    await this.wire.call(shapes.Done, { path: "me/reset-hops", as: me.name, body: { cause } });
  }

  async *log({ visibleTo, since, ...rest }: LogQuery) {
    let query = { ...rest, since: since === undefined ? undefined : Math.max(0, Math.ceil(since)) };
    let left = rest.limit ?? Number.POSITIVE_INFINITY;
    while (left > 0) {
      const { messages, more } = await this.wire.call(shapes.Page, { path: "messages", as: visibleTo, query });
      yield* messages.slice(0, left);
      left = more ? left - messages.length : 0;
      // The limit chose where to start. Applied again, it would skip mail if more came meanwhile.
      query = { ...query, limit: undefined, after: messages.at(-1)?.id };
    }
  }

  show(id: string, { visibleTo }: { visibleTo?: string } = {}) {
    const path = `messages/${encodeURIComponent(id.toWellFormed())}`;
    return this.wire.call(shapes.TrackedMessage, { path, as: visibleTo });
  }

  async remove(): Promise<never> {
    throw onlyLocally("remove a name");
  }

  async prune(): Promise<never> {
    throw onlyLocally("prune");
  }

  /** A token cannot speak as Belay, so this is ordinary mail under its own name. */
  async tellPeople(body: string) {
    const me = { name: await this.identify() };
    const people = (await this.who()).filter(({ human }) => human).map(({ name }) => name);
    for (const to of people) await this.send(me, { to, body });
    return people;
  }

  async close() {}
}
