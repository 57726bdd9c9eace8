/** Which mail a name may see: the rooms' posts, and the direct messages that it sent or was owed. No name sees all. */
import type { SqlValue } from "../../runtime/contract.ts";
import type { Database } from "../../store/database.ts";
import type { Call } from "../operation.ts";
import { type Head, requireHead, unknownMessage } from "./messages.ts";
import { requireName } from "./names.ts";

export type Condition = [sql: string, ...values: SqlValue[]];

export function visibleTo(db: Database, name: string): Condition {
  const { id } = requireName(db, name, "member");
  const sql = `? IN (m.sender, m.target) OR (SELECT kind FROM names WHERE id = m.target) = 'room'
    OR EXISTS (SELECT 1 FROM receipts r WHERE r.seq = m.seq AND r.member = ?)`;
  return [sql, id, id];
}

/** Gives a function that tells whether `viewer` may see the message at a place. */
export function visibility(db: Database, viewer: string | undefined): (seq: number) => boolean {
  if (viewer === undefined) return () => true;
  const [sql, ...values] = visibleTo(db, viewer);
  return (seq) => db.get(`SELECT 1 FROM messages m WHERE m.seq = ? AND (${sql})`, seq, ...values) !== undefined;
}

/** Someone else's direct message fails exactly as one that does not exist. */
export function requireVisible(db: Database, id: string, viewer: string | undefined): Head {
  const head = requireHead(db, id);
  if (!visibility(db, viewer)(head.seq)) throw unknownMessage(id);
  return head;
}

/** Only a member's token is kept from other people's mail. */
export function viewerOf({ me, access }: Call): string | undefined {
  return access === "member" ? me?.name : undefined;
}

/** For every message id that a call names, since the store looks them up as nobody in particular. */
export function checkIds(call: Call, ids: (string | undefined)[]): void {
  const viewer = viewerOf(call);
  if (viewer !== undefined) for (const id of ids) if (id !== undefined) requireVisible(call.hub.db, id, viewer);
}
