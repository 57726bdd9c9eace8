/** Putting a store into a team, and taking it out. */

import { is } from "valibot";
import { RefusedError } from "../errors.ts";
import { newMessageId } from "../hub/ids.ts";
import { isLinked } from "../hub/local/linked.ts";
import type { Parts } from "../hub/local/parts.ts";
import { lastSeq } from "../hub/local/queue.ts";
import type { Database } from "../store/database.ts";
import { linkMigrations } from "../store/link-schema.ts";
import { quoted } from "../text/escape.ts";
import { plural } from "../text/table.ts";
import { wallMs } from "../time.ts";
import { Machine } from "./changes.ts";
import { queueLength } from "./outbox.ts";
import { isRunning, linkRow, stampAt } from "./state.ts";

function migrate(db: Database): void {
  const format = isLinked(db) ? linkRow(db).format : 0;
  if (format > linkMigrations.length) {
    throw new RefusedError(`${db.path} was linked by a newer Belay`, { hint: "it was left untouched: upgrade Belay" });
  }
  for (const step of linkMigrations.slice(format)) db.exec(step);
  db.run("UPDATE link SET format = ?", linkMigrations.length);
}

/** The names and rooms that are already here join the team. Their mail stays here. */
function introduce(db: Database): void {
  db.run("UPDATE link SET machine = ?, since = ?", newMessageId(), lastSeq(db));
  const say = "INSERT INTO link_queue (about, name, member, value, stamp) SELECT";
  const current = "FROM names WHERE NOT removed AND kind != 'system'";
  db.exec(`${say} kind, name, '', name, 0 ${current};
    ${say} 'human', name, '', '', 0 ${current} AND human;
    ${say} 'notify', name, '', notify, 0 ${current} AND notify != 'all';
    ${say} 'membership', r.name, n.name, coalesce(m.notify, 'default'), 0
    FROM memberships m JOIN names r ON r.id = m.room JOIN names n ON n.id = m.member`);
}

function refuseRunning(parts: Parts, hint: string): void {
  if (isRunning(parts)) throw new RefusedError("a link is already running for this store", { hint });
}

/** From here on every change is queued, and this process is the store's one link. */
export async function enrol(parts: Parts, team: string, label: string): Promise<void> {
  const { db } = parts;
  await db.write(() => {
    const fresh = !isLinked(db);
    migrate(db);
    if (fresh) introduce(db);
    refuseRunning(parts, "one is enough; to change it, stop that one first. See: belay doctor");
    const row = linkRow(db);
    if (row.joined !== null && row.team !== team) {
      throw new RefusedError(`this store belongs to the team ${quoted(row.team)}, not "${team}"`, {
        hint: "name that team with --team, leave it with belay hub unlink, or give the other team its own BELAY_HOME",
      });
    }
    // Under an id that a sandbox has spoilt, the whole team would set this machine's changes aside.
    if (!is(Machine, { id: row.machine, name: label })) db.run("UPDATE link SET machine = ?", newMessageId());
    const sql = "UPDATE link SET team = ?, label = ?, holder = ?, beat_at = ?, trouble = 'it is connecting'";
    db.run(sql, team, label, parts.holders.own(), wallMs());
  });
}

/** At first contact, before anything is sent: what is here outranks old leaves and removals in the stream. */
export async function joinAt(db: Database, head: number): Promise<void> {
  await db.write(() => {
    if (db.run("UPDATE link SET joined = ?, clock = clock + ? WHERE joined IS NULL", head, stampAt(head + 1)) === 0)
      return;
    db.run("UPDATE link_facts SET stamp = stamp + ?", stampAt(head + 1));
    db.run("UPDATE link_queue SET stamp = stamp + ? WHERE about != 'receipt'", stampAt(head + 1));
  });
}

/** Keeps all names and mail. Gives the team that was left, and the count of changes that it never got. */
export async function unlink(parts: Parts, force: boolean): Promise<{ team: string | null; unsent: number }> {
  const { db } = parts;
  return db.write(() => {
    if (!isLinked(db)) return { team: null, unsent: 0 };
    migrate(db);
    refuseRunning(parts, "stop it first");
    const { team, joined } = linkRow(db);
    const unsent = queueLength(db);
    if (unsent > 0 && joined !== null && !force) {
      throw new RefusedError(`the team has yet to get ${plural(unsent, "change")} from this machine`, {
        hint: "run belay hub link until belay doctor shows nothing to send, or add --force to keep them from it",
      });
    }
    // The names come from a store that sandboxes can write, hence the narrow pattern.
    const added = `SELECT type, name FROM sqlite_master WHERE type IN ('trigger', 'table')
      AND name GLOB 'link*' AND name NOT GLOB '*[^a-z_]*' ORDER BY type DESC`;
    for (const { type, name } of db.all<{ type: string; name: string }>(added)) db.exec(`DROP ${type} ${name}`);
    return { team, unsent };
  });
}
