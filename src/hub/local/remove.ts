/** Removing a member or a room. */
import { RefusedError } from "../../errors.ts";
import type { Database } from "../../store/database.ts";
import { isShared } from "../../store/link-schema.ts";
import { asFlag } from "../../text/as-flag.ts";
import { plural } from "../../text/table.ts";
import { afterRemoval } from "../tasks/consequences.ts";
import { hasTasks } from "../tasks/glance.ts";
import { Ledger } from "../tasks/ledger.ts";
import { isLinked } from "./linked.ts";
import { type Kind, type NameRow, requireName, retire } from "./names.ts";
import type { Parts } from "./parts.ts";
import { hasPending } from "./queue.ts";
import { oneTurn, stepRowsMax, takeTurns } from "./upkeep.ts";

function refuseOwed(db: Database, { id, name, kind }: NameRow): void {
  const sql =
    kind === "room"
      ? "SELECT count(DISTINCT seq) AS owed FROM messages JOIN receipts USING (seq) WHERE target = ? AND state = 0"
      : "SELECT count(*) AS owed FROM receipts WHERE member = ? AND state = 0";
  const owed = db.get<{ owed: number }>(sql, id)?.owed;
  if (!owed) return;
  const hint =
    kind === "room"
      ? "wait until they are read, or add --force: they will still be delivered"
      : `read them with "belay inbox ${asFlag(name)}", or add --force to drop them`;
  throw new RefusedError(`"${name}" has ${plural(owed, "pending message")}`, { hint });
}

/** Drops the oldest of a member's pending mail, and gives the count. */
function dropSome(db: Database, { id, name }: NameRow): number {
  const oldest = `SELECT seq FROM receipts WHERE member = ?1 AND state = 0 ORDER BY seq LIMIT ${stepRowsMax}`;
  // The link's trigger tells the team only of mail that is still pending when the name goes.
  if (isLinked(db)) {
    const tell = `INSERT INTO link_queue (about, name, member, value, stamp) SELECT 'receipt', id, ?2, 'dropped', 0
      FROM messages m WHERE seq IN (${oldest}) AND ${isShared("m.seq")}`;
    db.run(tell, id, name);
  }
  db.run(`DELETE FROM offers WHERE member = ?1 AND seq IN (${oldest})`, id);
  return db.run(`DELETE FROM receipts WHERE member = ?1 AND seq IN (${oldest})`, id);
}

/** The name goes with the last of its mail, so a removal that was killed is finished by running it again. */
export async function removeName(parts: Parts, typed: string, force: boolean) {
  const { db } = parts;
  const { name, kind } = requireName(db, typed);
  // Counting is slow, so it is done without the lock. A room's posts are delivered even if one comes meanwhile.
  if (!force) refuseOwed(db, requireName(db, name));
  let dropped = 0;
  const step = () => {
    const row = requireName(db, name, kind as Kind);
    if (!hasPending(db, row.id)) {
      retire(db, row.id);
      if (hasTasks(db)) afterRemoval(new Ledger(parts));
      return false;
    }
    if (!force) refuseOwed(db, row);
    dropped += dropSome(db, row);
    return true;
  };
  await takeTurns(() => db.write(() => oneTurn(step)));
  return { name, kind: kind as Kind, dropped };
}
