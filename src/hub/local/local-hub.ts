import type { Config } from "../../config/load.ts";
import { mailDir } from "../../paths.ts";
import { type Database, unsynced } from "../../store/database.ts";
import { openMailStore } from "../../store/mail.ts";
import { checkDraft } from "../draft.ts";
import type {
  Activity,
  Actor,
  Draft,
  Hub,
  LogQuery,
  NotifyLevel,
  ReadOptions,
  Report,
  TrackedMessage,
} from "../hub.ts";
import { Bell } from "./bell.ts";
import { blocked, rooms, who } from "./directory.ts";
import { Holders } from "./holders.ts";
import { resetHops } from "./hops.ts";
import { connect, joinRooms, leaveRooms, membershipOf, reconnect, setNotify } from "./membership.ts";
import { requireName } from "./names.ts";
import type { Parts } from "./parts.ts";
import { publish } from "./presence.ts";
import { LocalReader } from "./reader.ts";
import { confirm, markByHand, redeliver, unconfirmed } from "./receipts.ts";
import { send, tellPeople } from "./send.ts";
import { sendGroup } from "./send-group.ts";

/** The hub in this machine's mail store. */
export class LocalHub implements Hub, Parts {
  readonly bell: Bell;
  readonly holders: Holders;

  private constructor(
    readonly db: Database,
    public config: Config,
    readonly state: string,
  ) {
    const folder = mailDir(state);
    this.bell = new Bell(folder, db);
    this.holders = new Holders(folder);
  }

  static async open(state: string, config: Config = {}): Promise<LocalHub> {
    return new LocalHub(await openMailStore(state), config, state);
  }

  #member(me: Actor) {
    return requireName(this.db, me.name, "member");
  }

  async identify(keys: string[]) {
    const sql = "SELECT n.name FROM bindings b JOIN names n ON n.id = b.member WHERE b.key = ?";
    for (const key of keys) {
      const bound = this.db.get<{ name: string }>(sql, key);
      if (bound) return bound.name;
    }
    return undefined;
  }

  async bind(keys: string[], name: string | undefined) {
    const { db } = this;
    await db.write(() => {
      for (const key of keys) {
        if (name === undefined) db.run("DELETE FROM bindings WHERE key = ?", key);
        else db.run("INSERT OR REPLACE INTO bindings VALUES (?, ?)", key, this.#member({ name }).id);
      }
    });
  }

  async #changeMembership(me: Actor, change: () => void) {
    const membership = await this.db.write(() => {
      change();
      return membershipOf(this.db, me.name);
    });
    this.bell.ring([]);
    return membership;
  }

  async join(me: Actor, names: string[]) {
    return this.#changeMembership(me, () => joinRooms(this.db, connect(this.db, this.config, me), names));
  }

  async leave(me: Actor, names: string[]) {
    return this.#changeMembership(me, () => leaveRooms(this.db, this.#member(me), names));
  }

  async notify(me: Actor, level: NotifyLevel, room?: string) {
    return this.#changeMembership(me, () => setNotify(this.db, this.#member(me), level, room));
  }

  async remove(name: string, { force }: { force: boolean }) {
    const row = requireName(this.db, name);
    const removed = await (await import("./remove.ts")).removeName(this.db, name, force);
    this.bell.ring();
    await (await import("./removed-tokens.ts")).disownTokens(this.state, row);
    return removed;
  }

  async who(room?: string) {
    return this.db.snapshot(() => who(this, room));
  }

  async rooms() {
    return rooms(this.db);
  }

  onChange(listener: () => void, topic?: "states") {
    return topic ? this.bell.listen(topic, listener) : this.bell.listenToAll(listener);
  }

  async send(me: Actor, draft: Draft) {
    checkDraft(draft);
    const { message, owed } = await this.db.write(() => send(this.db, this.config, me, draft));
    this.bell.ring(owed.map(({ id }) => id));
    return message;
  }

  /** Many sends in one synced commit. Each that is refused gives its error, and leaves the others be. */
  async sendAll(sends: { me: Actor; draft: Draft }[], signal?: AbortSignal): Promise<(TrackedMessage | Error)[]> {
    const { results, owed } = await sendGroup(this.db, this.config, sends, signal);
    this.bell.ring(owed);
    return results;
  }

  async blocked(id: string) {
    return blocked(this, id);
  }

  async tellPeople(body: string) {
    const people = await this.db.write(() => tellPeople(this.db, body));
    this.bell.ring(people.map(({ id }) => id));
    return people.map(({ name }) => name);
  }

  async read(me: Actor, options: ReadOptions = {}) {
    const { db, config } = this;
    if (options.stream) this.holders.sweep();
    const member = await (options.stream ? db.write(() => connect(db, config, me)) : reconnect(db, config, me));
    return LocalReader.open(this, member, options);
  }

  async ack(me: Actor, ids: string[]) {
    const receipts = await this.db.write(() => markByHand(this.db, this.#member(me), ids, "delivered"), unsynced);
    this.bell.ring([]);
    return receipts;
  }

  async requeue(me: Actor, ids: string[]) {
    const receipts = await this.db.write(() => markByHand(this.db, this.#member(me), ids, "pending"));
    this.bell.ring([this.#member(me).id]);
    return receipts;
  }

  async unconfirmed(me: Actor) {
    return unconfirmed(this.db, this.#member(me).id);
  }

  async confirm(me: Actor, markers: string[]) {
    const ids = await this.db.write(() => confirm(this.db, this.#member(me).id, markers), unsynced);
    if (ids.length > 0) this.bell.ring([]);
    return ids;
  }

  async redeliver(me: Actor, markers: string[]) {
    const { id } = this.#member(me);
    const ids = await this.db.write(() => redeliver(this.db, id, markers), unsynced);
    if (ids.length > 0) this.bell.ring([id]);
    return ids;
  }

  async report(me: Actor, activity: Activity) {
    await this.reportAll([{ ...activity, name: this.#member(me).name }]);
  }

  async reportAll(reports: Report[]) {
    const news = await this.db.write(() => reports.filter((report) => publish(this, report)), unsynced);
    if (news.length > 0) this.bell.ringStates();
  }

  async resetHops(me: Actor, cause: "tool" | "person") {
    const { id, hops, loop_told } = this.#member(me);
    if (cause === "tool" && !hops && !loop_told) return;
    await this.db.write(() => resetHops(this.db, id, cause), unsynced);
    if (cause === "person") this.bell.ring([id]);
  }

  async *log(query: LogQuery) {
    yield* (await import("./history.ts")).log(this.db, query);
  }

  async show(id: string, { visibleTo }: { visibleTo?: string } = {}) {
    return (await import("./history.ts")).show(this.db, id, visibleTo);
  }

  async prune(options: { staleMs?: number; olderThanMs?: number }) {
    return (await import("./prune.ts")).prune(this, options);
  }

  stranded() {
    return this.db.stranded;
  }

  async close() {
    this.bell.close();
    this.holders.close();
    this.db.close();
  }
}
