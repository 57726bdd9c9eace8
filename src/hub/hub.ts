/** What a hub does, wherever it is: `local/` keeps it in the mail store, and `serve/client/` reaches one over HTTP. */
import { labelCharactersMax } from "./limits.ts";
import type { Operation, Who } from "./operation.ts";
import { join, leave, notify, report, resetHops, rooms, who } from "./operations/members.ts";
import { blocked, send, show } from "./operations/messages.ts";
import { ack, confirm, redeliver, requeue, unconfirmed } from "./operations/receipts.ts";
import { type agentStates, type basicStates, type blockedStates, toBasic } from "./states.ts";
import type { TaskLabel, TaskQuery } from "./tasks/task.ts";

export interface Message {
  id: string;
  /** ISO 8601. */
  at: string;
  from: string;
  to: string;
  kind: "direct" | "room";
  body: string;
  replyTo: string | null;
  /** Only as a reader gets it, and only if it hands a task over. */
  task?: TaskLabel;
}

export type ReceiptState = "pending" | "delivered" | "seen";

export interface Receipt {
  name: string;
  state: ReceiptState;
}

export interface TrackedMessage extends Message {
  receipts: Receipt[];
}

export interface Draft {
  to: string;
  body: string;
  replyTo?: string;
  /** Makes a retry by the same sender store nothing twice. */
  key?: string;
}

/** Who is acting. `human` marks the name as a person's from now on. */
export interface Actor {
  name: string;
  human?: boolean;
}

export type BasicState = (typeof basicStates)[number];
export type AgentState = (typeof agentStates)[number];

/** What an agent is doing, as its hooks or its supervisor say. */
interface Activity<State = AgentState> {
  host: string;
  state: State;
  reason?: string;
}

export interface Report extends Activity {
  name: string;
}

export type BlockedState = (typeof blockedStates)[number];

export interface Blocked {
  name: string;
  state: BlockedState;
  reason: string | null;
}

export interface Member {
  name: string;
  human: boolean;
  online: boolean;
  listening: boolean;
  unread: number;
  /** The unread messages that may start a turn: all but those held back as part of a loop. */
  waking: number;
  /** The messages that were handed to its host, and have yet to show in its conversation. */
  unseen: number;
  /** When the first unread message was sent. */
  oldestUnreadAt: string | null;
  /** The ids of the unclosed tasks that it owns, oldest first. */
  tasks: string[];
  rooms: string[];
  instance: string | null;
  lastSeenAt: string | null;
  /** These four are null for a name that has no agent. */
  host: string | null;
  state: AgentState | null;
  reason: string | null;
  since: string | null;
  /** The same for older programs: `failed` shows as `waiting`, and `unknown` as null. */
  activity: (Activity<BasicState> & { since: string }) | null;
  /** In a linked team, the machine that its presence and activity are from, and whether that is another one. */
  machine: string | null;
  remote: boolean;
}

export interface Room {
  name: string;
  members: string[];
  lastPostAt: string | null;
}

export type NotifyLevel = "all" | "mentions";

export interface Membership {
  name: string;
  human: boolean;
  /** What a room delivers unless it has a level of its own. */
  notify: NotifyLevel;
  rooms: { name: string; notify: NotifyLevel }[];
}

export interface LogQuery {
  /** A room's posts, or what a member sent and was sent directly. */
  about?: string;
  kind?: Message["kind"];
  /** Milliseconds since the epoch. */
  since?: number;
  search?: string;
  /** Any message of the thread. */
  thread?: string;
  /** Only the newest so many. */
  limit?: number;
  /** Only messages before, or after, the one with this id. */
  before?: string;
  after?: string;
  /** Leaves out direct messages that this name neither sent nor was owed. */
  visibleTo?: string;
}

export interface ReadOptions {
  /** Claim and mark nothing: `take` gives each pending message once. */
  peek?: boolean;
  /** Give nothing while all that is pending is held back as part of a loop. For readers that start or prolong a turn. */
  waking?: boolean;
  /** With `waking`: a turn is going on anyway, so a notice that would start none is reason enough. Only on the hub's machine. */
  midTurn?: boolean;
  /** Give only replies to this message, which other readers leave alone meanwhile. */
  repliesTo?: string;
  /** With `repliesTo`: if its agent ends two turns without replying, its final text is the reply. */
  orFinal?: boolean;
  /** Give only what was already there when the reader opened. */
  backlogOnly?: boolean;
  /**
   * Be the name's one live stream, registering the name if it is new. Takes over from a stream with the same `key`,
   * and is refused while one with another lives. `instance` is what `who` shows.
   */
  stream?: { key: string; instance: string | null };
}

/** One attempt to put a message in front of a host, which proves its arrival by showing the marker. */
export interface Offer {
  id: string;
  marker: string;
  /** The host's session, and the way in (a hook, a wake, a monitor), in the caller's own words. */
  session: string;
  via: string;
}

export interface Reader {
  /**
   * The next pending messages, oldest first, claimed for this reader in place of any earlier claim. While a claim lives,
   * other readers get nothing from the same senders. Throws `SupersededError` once another stream has taken over.
   */
  take(limit: number): Promise<Message[]>;
  /** Records offers. Call it before the write, since the marker can show before `settle` is called. */
  offer(offers: Offer[]): Promise<void>;
  /** Marks `taken` as delivered, and gives up the claim on everything but `keep`. */
  settle(taken: string[], keep?: string[]): Promise<void>;
  /** Resolves when `take` may have more to give or to throw, or when `signal` aborts. */
  changed(signal?: AbortSignal): Promise<void>;
  /** Whether the last `take` passed over mail because of another reader's claim. */
  heldBack(): Promise<boolean>;
  /** Whether another stream has taken over. */
  superseded(): Promise<boolean>;
  /** Whether its store was deleted or replaced, so that no mail can reach it any more. */
  stranded?(): boolean;
  /** Gives up the claim and the stream. */
  close(): Promise<void>;
}

export abstract class Hub {
  /** Runs an operation of `table.ts`. */
  abstract call<Input, Output, May extends Who>(
    operation: Operation<Input, Output, May>,
    input: NoInfer<Input>,
    ...me: May extends "member" ? [me: Actor] : [me?: Actor]
  ): Promise<Output>;

  // These are not operations, since each kind of hub does them in its own way.

  /** Whether its store was deleted or replaced. It then refuses every write, and has to be opened again. */
  stranded?(): boolean;
  /** The name bound to the first of these session keys that has one. Over HTTP, always the token's name. */
  abstract identify(keys: string[]): Promise<string | undefined>;
  /** Ties session keys to a name, or unties them when there is none. */
  abstract bind(keys: string[], name: string | undefined): Promise<void>;
  /**
   * Calls `listener` as soon as mail, a mark or a state is changed. A lease that ends, or a listener that dies, may go
   * unannounced. With a topic, other changes may be left out. Gives a way to stop.
   */
  abstract onChange(listener: () => void, topic?: "states"): () => void;
  /** A direct message to each person, from Belay itself or, over HTTP, from the token's name. Gives their names. */
  abstract tellPeople(body: string): Promise<string[]>;
  abstract read(me: Actor, options?: ReadOptions): Promise<Reader>;
  /** As `report` for each, in one commit. Passes over names that are not this hub's, or this token's, to report. */
  abstract reportAll(reports: Report[]): Promise<void>;
  /** Oldest first, in flat memory. Marks nothing. */
  abstract log(query: LogQuery): AsyncIterable<Message>;
  abstract remove(
    name: string,
    options: { force: boolean },
  ): Promise<{ name: string; kind: "member" | "room"; dropped: number }>;
  abstract prune(options: { staleMs?: number; olderThanMs?: number }): Promise<{ expired: number; deleted: number }>;
  abstract close(): Promise<void>;

  // Short forms of `call`, for the operations that are used everywhere.

  /** Registers the name if it is new. */
  join = (me: Actor, rooms: string[]) => this.call(join, { rooms, human: me.human }, me);
  leave = (me: Actor, rooms: string[]) => this.call(leave, { rooms }, me);
  notify = (me: Actor, level: NotifyLevel, room?: string) => this.call(notify, { level, room }, me);
  who = async (room?: string) => (await this.call(who, { room })).members;
  rooms = async () => (await this.call(rooms, {})).rooms;
  blocked = async (id: string) => (await this.call(blocked, { id })).blocked;
  ack = async (me: Actor, ids: string[]) => (await this.call(ack, { ids }, me)).receipts;
  requeue = async (me: Actor, ids: string[]) => (await this.call(requeue, { ids }, me)).receipts;
  /** Oldest first. `at` is in epoch milliseconds. */
  unconfirmed = async (me: Actor) => (await this.call(unconfirmed, {}, me)).offers;
  /** Unknown markers are ignored. */
  confirm = async (me: Actor, markers: string[]) => (await this.call(confirm, { markers }, me)).ids;
  /** A bounded number of times for each message. */
  redeliver = async (me: Actor, markers: string[]) => (await this.call(redeliver, { markers }, me)).ids;
  /** A person also frees the mail that the count held back. */
  resetHops = (me: Actor, cause: "tool" | "person") => this.call(resetHops, { cause }, me);

  /** Oldest first, and unless the query says otherwise only those that are not closed. */
  async tasks(query: Omit<TaskQuery, "visibleTo"> = {}) {
    return (await this.call((await import("./operations/tasks.ts")).list, query)).tasks;
  }

  /** With its history. */
  async task(id: string) {
    return this.call((await import("./operations/tasks.ts")).show, { id });
  }

  send(me: Actor, draft: Draft) {
    return this.call(send, draft, me);
  }

  show(id: string, { visibleTo }: { visibleTo?: string } = {}) {
    return this.call(show, { id }, visibleTo === undefined ? undefined : { name: visibleTo });
  }

  /**
   * A live state holds for `leaseMs`, or while the name listens, so repeat it. Only a name that has reported has mail
   * held back in a loop.
   */
  report(me: Actor, activity: Activity) {
    const { state, reason } = toBasic({ state: activity.state, reason: activity.reason || null });
    return this.call(report, { host: activity.host, state, reason: reason?.slice(0, labelCharactersMax) }, me);
  }
}
