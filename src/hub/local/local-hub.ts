import type { Config } from "../../config/load.ts";
import { mailDir } from "../../paths.ts";
import { type Database, unsynced } from "../../store/database.ts";
import { openMailStore } from "../../store/mail.ts";
import {
  type Actor,
  type Draft,
  Hub,
  type LogQuery,
  type ReadOptions,
  type Report,
  type TrackedMessage,
} from "../hub.ts";
import type { Operation, Who } from "../operation.ts";
import { hasUntaken, overdueTasks } from "../tasks/glance.ts";
import { Bell } from "./bell.ts";
import { Holders } from "./holders.ts";
import { connect, reconnect } from "./membership.ts";
import { memberOf, requireName } from "./names.ts";
import type { Parts } from "./parts.ts";
import { storeReport } from "./presence.ts";
import { LocalReader } from "./reader.ts";
import { tellPeople } from "./send.ts";
import { sendGroup } from "./send-group.ts";

/** The hub in this machine's mail store. */
export class LocalHub extends Hub implements Parts {
  readonly bell: Bell;
  readonly holders: Holders;

  private constructor(
    readonly db: Database,
    public config: Config,
    readonly state: string,
  ) {
    super();
    const folder = mailDir(state);
    this.bell = new Bell(folder, db);
    this.holders = new Holders(folder);
  }

  static async open(state: string, config: Config = {}): Promise<LocalHub> {
    return new LocalHub(await openMailStore(state), config, state);
  }

  async call<Input, Output, May extends Who>(operation: Operation<Input, Output, May>, input: Input, me?: Actor) {
    return operation.run({ hub: this, me: me as Actor, access: "local" }, input);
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
        else db.run("INSERT OR REPLACE INTO bindings VALUES (?, ?)", key, memberOf(db, { name }).id);
      }
    });
  }

  async remove(name: string, { force }: { force: boolean }) {
    const row = requireName(this.db, name);
    const removed = await (await import("./remove.ts")).removeName(this, name, force);
    this.bell.ring();
    await (await import("./removed-tokens.ts")).disownTokens(this.state, row);
    return removed;
  }

  onChange(listener: () => void, topic?: "states") {
    return topic ? this.bell.listen(topic, listener) : this.bell.listenToAll(listener);
  }

  /** Many sends in one synced commit. Each that is refused gives its error, and leaves the others be. */
  async sendAll(sends: { me: Actor; draft: Draft }[], signal?: AbortSignal): Promise<(TrackedMessage | Error)[]> {
    const { results, owed } = await sendGroup(this.db, this.config, sends, signal);
    this.bell.ring(owed);
    return results;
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
    await this.#tellOfOverdue();
    return LocalReader.open(this, member, options);
  }

  /** No process waits for a task's due time, so whoever reads mail or reports a state notices it. */
  async #tellOfOverdue(): Promise<void> {
    if (overdueTasks(this.db).length > 0) await (await import("../owed/obstacles.ts")).tellOfOverdue(this);
  }

  async reportAll(reports: Report[]) {
    const news = await this.db.write(() => reports.filter((report) => storeReport(this, report)), unsynced);
    if (news.length > 0) this.bell.ringStates();
    if (hasUntaken(this.db)) await (await import("../tasks/offers.ts")).offerOpenTasks(this);
    await this.#tellOfOverdue();
  }

  async *log(query: LogQuery) {
    yield* (await import("./history.ts")).log(this.db, query);
  }

  async prune(options: { staleMs?: number; olderThanMs?: number }) {
    return (await import("./prune.ts")).prune(this, options);
  }

  override stranded() {
    return this.db.stranded;
  }

  async close() {
    this.bell.close();
    this.holders.close();
    this.db.close();
  }
}
