/**
 * Counts the agent-to-agent steps behind each message. A name's `hops` is the most steps behind anything that it has
 * been given since it last sent; what it sends next has one more.
 */

import type { Config } from "../../config/load.ts";
import type { Database } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import { defaultHopsMax, hopMs } from "../limits.ts";
import type { Head } from "./messages.ts";
import type { NameRow } from "./names.ts";

export function hopsMax(config: Config): number {
  return config.hub?.max_hops ?? defaultHopsMax;
}

/** SQL for "message `m` may wake the name `n`". Takes the hop limit as its one value. */
export const isWaking = "(m.hops <= ? OR m.seq <= n.freed_seq OR n.host IS NULL OR n.human)";

/** The steps behind what `sender` sends now. Only a person's or Belay's own message has none. */
export function spendHops(db: Database, sender: NameRow): number {
  if (sender.human || sender.kind === "system") return 0;
  if (sender.hops > 0 && !sender.hops_spent) db.run("UPDATE names SET hops_spent = 1 WHERE id = ?", sender.id);
  return (wallMs() - sender.hops_at < hopMs ? sender.hops : 0) + 1;
}

/** Notes that `member` has been given these messages. */
export function inheritHops(db: Database, member: number, heads: Pick<Head, "hops" | "seq">[]): void {
  if (heads.length === 0) return;
  const row = db.get<NameRow>("SELECT hops, hops_at, hops_spent, freed_seq FROM names WHERE id = ?", member);
  if (!row) return;
  const before = row.hops_spent || wallMs() - row.hops_at >= hopMs ? 0 : row.hops;
  const hops = heads.reduce((most, { hops, seq }) => (seq <= row.freed_seq ? most : Math.max(most, hops)), before);
  db.run("UPDATE names SET hops = ?, hops_at = ?, hops_spent = 0 WHERE id = ?", hops, wallMs(), member);
}

export function resetHops(db: Database, member: number, cause: "tool" | "person"): void {
  db.run("UPDATE names SET hops = 0, loop_told = 0 WHERE id = ? AND (hops OR loop_told)", member);
  if (cause === "person") {
    db.run("UPDATE names SET freed_seq = (SELECT coalesce(max(seq), 0) FROM messages) WHERE id = ?", member);
  }
}

/** What to tell the people about a message with these `hops`, if it is held back and they have not been told. */
export function loopNotice(db: Database, limit: number, hops: number, sender: NameRow, owed: NameRow[]) {
  const held = hops > limit ? owed.filter(({ host, human }) => host !== null && !human) : [];
  if (held.length === 0) return undefined;
  const involved = [sender, ...held];
  for (const { id } of involved) db.run("UPDATE names SET loop_told = 1 WHERE id = ?", id);
  if (involved.some(({ loop_told }) => loop_told)) return undefined;
  return (
    `Possible loop: agents have passed messages on ${hops} times with no other work and no person in between, ` +
    `last from ${sender.name} to ${held.map(({ name }) => name).join(", ")}. Their mail is kept but no longer ` +
    "wakes them. Send them a message, or prompt them, to go on."
  );
}
