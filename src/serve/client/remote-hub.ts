import { checkDraft } from "../../hub/draft.ts";
import { type Actor, type Draft, Hub, type LogQuery, type ReadOptions, type Report } from "../../hub/hub.ts";
import { sameName } from "../../hub/names.ts";
import { type Operation, pathField, splitRoute, type Who } from "../../hub/operation.ts";
import { Membership } from "../../hub/shapes.ts";
import { Done, Page } from "../api/shapes.ts";
import { ForbiddenError, speaksOnlyAs, UnavailableError } from "../failures.ts";
import { followChanges } from "./changes.ts";
import { RemoteReader } from "./remote-reader.ts";
import type { Ask, Wire } from "./wire.ts";

function onlyLocally(action: string): ForbiddenError {
  return new ForbiddenError(`a token cannot ${action}`, { hint: "do it on the hub's machine, without BELAY_URL" });
}

function requestFor(operation: Pick<Operation, "route">, input: object): Ask {
  const [method, pattern] = splitRoute(operation);
  const rest: Record<string, unknown> = { ...input };
  const path = pattern.slice("/v1/".length).replace(pathField, (_, name: string) => {
    const value = String(rest[name]);
    delete rest[name];
    return encodeURIComponent(value.toWellFormed());
  });
  return method === "GET" ? { path, query: rest } : { path, body: rest };
}

/** The hub behind `belay hub serve`, as one name may use it. */
export class RemoteHub extends Hub {
  #name: string | undefined;

  constructor(private readonly wire: Wire) {
    super();
  }

  async call<Input, Output, May extends Who>(operation: Operation<Input, Output, May>, input: Input, me?: Actor) {
    const given = input as { key?: string };
    // With a key, an attempt whose answer was lost is stored once however often it is repeated.
    const key = operation.input?.().key && (given.key || crypto.randomUUID());
    const ask = { ...requestFor(operation, key ? { ...given, key } : given), as: me?.name, answerMs: operation.onceMs };
    const { output } = operation;
    try {
      const answer = await this.wire[operation.onceMs ? "once" : "call"]<unknown>(output?.() ?? Done, ask);
      return (output && answer) as Output;
    } catch (cause) {
      if (!key || !(cause instanceof UnavailableError)) throw cause;
      const hint = `${cause.hint}. It is safe to send again with ${given.key ? "the same --key" : `--key ${key}`}`;
      throw new UnavailableError(cause.message, { hint, cause });
    }
  }

  async identify() {
    this.#name ??= (await this.wire.call(Membership(), { path: "me" })).name;
    return this.#name;
  }

  /** Every session that has the token is the token's name already. */
  async bind(_keys: string[], name: string | undefined) {
    if (name === undefined) return;
    const own = await this.identify();
    if (!sameName(name, own)) throw speaksOnlyAs(own, name);
  }

  onChange(listener: () => void) {
    const following = new AbortController();
    void followChanges(this.wire, listener, following.signal);
    return () => following.abort();
  }

  override async send(me: Actor, draft: Draft) {
    checkDraft(draft);
    if (me.human) await this.join(me, []);
    return super.send(me, draft);
  }

  async read(me: Actor, options: ReadOptions = {}) {
    if (me.human) await this.join(me, []);
    const reader = new RemoteReader(this.wire, me, options);
    await reader.open();
    return reader;
  }

  async reportAll(reports: Report[]) {
    const own = await this.identify();
    for (const report of reports) if (sameName(report.name, own)) await this.report(report, report);
  }

  async *log({ visibleTo, since, ...rest }: LogQuery) {
    let query = { ...rest, since: since === undefined ? undefined : Math.max(0, Math.ceil(since)) };
    let left = rest.limit ?? Number.POSITIVE_INFINITY;
    while (left > 0) {
      const { messages, more } = await this.wire.call(Page, { path: "messages", as: visibleTo, query });
      yield* messages.slice(0, left);
      left = more ? left - messages.length : 0;
      // The limit chose where to start. Applied again, it would skip mail if more came meanwhile.
      query = { ...query, limit: undefined, after: messages.at(-1)?.id };
    }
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
