import type { Config } from "../../config/load.ts";
import { RefusedError } from "../../errors.ts";
import type { Database } from "../../store/database.ts";
import { quoted } from "../../text/escape.ts";
import { iso, wallMs } from "../../time.ts";
import type { Actor, Draft, TrackedMessage } from "../hub.ts";
import { newMessageId } from "../ids.ts";
import { sameName } from "../names.ts";
import { hopsMax, loopNotice, resetHops, spendHops } from "./hops.ts";
import { connect } from "./membership.ts";
import { type Head, headColumns, insertMessage, loadTracked, requireHead } from "./messages.ts";
import { type NameRow, nameColumns, requireName, systemSender } from "./names.ts";
import { recipients } from "./recipients.ts";

interface Content extends Pick<Draft, "body" | "key"> {
  id: string;
  parent?: Pick<Head, "id" | "thread">;
  /** For what Belay sends in an agent's name, or as a step of its own in their exchange. */
  hops?: number;
}

function store(db: Database, sender: NameRow, target: NameRow, owed: NameRow[], content: Content) {
  const { id, body, key, parent, hops = spendHops(db, sender) } = content;
  const at = wallMs();
  const [replyTo, thread] = parent ? [parent.id, parent.thread ?? parent.id] : [null, null];
  const seq = insertMessage(db, sender.id, target.id, { id, at, replyTo, thread, key: key ?? null, hops, body });
  for (const member of owed) {
    db.run("INSERT INTO receipts (seq, member) VALUES (?, ?)", seq, member.id);
    if (sender.human && !member.human) resetHops(db, member.id, "person");
  }
  const message: TrackedMessage = {
    id,
    at: iso(at),
    from: sender.name,
    to: target.name,
    kind: target.kind === "room" ? "room" : "direct",
    body,
    replyTo,
    receipts: owed
      .map(({ name }) => ({ name, state: "pending" as const }))
      .sort((a, b) => (a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1)),
  };
  return { message, hops };
}

function firstWithKey(db: Database, sender: NameRow, draft: Draft): TrackedMessage | undefined {
  if (draft.key === undefined) return undefined;
  const head = db.get<Head>(
    `SELECT ${headColumns} FROM messages m WHERE sender = +? AND key = +?`,
    sender.id,
    draft.key,
  );
  if (!head) return undefined;
  const first = loadTracked(db, head);
  const sameParent = first.replyTo === (draft.replyTo?.trim().toLowerCase() ?? null);
  if (first.body === draft.body && sameName(first.to, draft.to) && sameParent) return first;
  throw new RefusedError(`the key ${quoted(draft.key)} was already used for another message, ${first.id}`, {
    hint: `use a new key for a new message. See: belay hub show ${first.id}`,
  });
}

/** Gives the people who are told. */
export function tellPeople(db: Database, body: string): NameRow[] {
  const people = db.all<NameRow>(`SELECT ${nameColumns} FROM names n WHERE human AND NOT removed ORDER BY name`);
  for (const person of people) store(db, systemSender(db), person, [person], { id: newMessageId(), body });
  return people;
}

/** A notice from Belay that wakes nobody, and is read when the agent has a turn anyway. See `isQuiet`. */
export function tellQuietly(db: Database, member: NameRow, body: string): void {
  const id = newMessageId();
  store(db, systemSender(db), member, [member], { id, key: id, body });
}

/** Stores a message for `owed`, and tells the people if it is held back as a loop. Gives all who have new mail. */
export function post(
  db: Database,
  config: Config,
  sender: NameRow,
  target: NameRow,
  owed: NameRow[],
  content: Content,
) {
  const { message, hops } = store(db, sender, target, owed, content);
  const notice = loopNotice(db, hopsMax(config), hops, sender, owed);
  return { message, owed: notice ? [...owed, ...tellPeople(db, notice)] : owed };
}

/** Stores a message and who is owed it. Call it inside a synced transaction. */
export function send(
  db: Database,
  config: Config,
  me: Actor,
  draft: Draft,
  id = newMessageId(),
): { message: TrackedMessage; owed: NameRow[] } {
  const sender = connect(db, config, me);
  const first = firstWithKey(db, sender, draft);
  if (first) return { message: first, owed: [] };
  const target = requireName(db, draft.to);
  const parent = draft.replyTo === undefined ? undefined : requireHead(db, draft.replyTo);
  const owed = recipients(db, sender, target, draft.body, parent?.sender);
  return post(db, config, sender, target, owed, { id, body: draft.body, key: draft.key, parent });
}
