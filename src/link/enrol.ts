/** Putting a store into a team, and taking it out. */

import { is } from "valibot";
import { RefusedError } from "../errors.ts";
import { newMessageId } from "../hub/ids.ts";
import { isLinked } from "../hub/local/linked.ts";
import type { Parts } from "../hub/local/parts.ts";
import { lastSeq } from "../hub/local/queue.ts";
import { eachInTurns } from "../hub/local/upkeep.ts";
import type { Database } from "../store/database.ts";
import { linkMigrations } from "../store/link-schema.ts";
import { quoted } from "../text/escape.ts";
import { plural } from "../text/table.ts";
import { wallMs } from "../time.ts";
import { Machine } from "./changes.ts";
import { type FactKey, queueLength } from "./outbox.ts";
import { isRunning, linkRow, stampAt } from "./state.ts";

function migrate(db: Database): void {
  const format = isLinked(db) ? linkRow(db).format : 0;
  if (format > linkMigrations.length) {
    throw new RefusedError(`${db.path} was linked by a newer Belay`, { hint: "it was left untouched: upgrade Belay" });
  }
  for (const step of linkMigrations.slice(format)) db.exec(step);
  db.run("UPDATE link SET format = ?", linkMigrations.length);
}

const current = "FROM names WHERE NOT removed AND kind != 'system'";

/** The facts about the name whose id is the one value, each as `about, name, member, value`. */
const factsOfName = `SELECT kind AS about, name, '' AS member, name AS value ${current} AND id = ?1
  UNION ALL SELECT 'human', name, '', '' ${current} AND id = ?1 AND human
  UNION ALL SELECT 'notify', name, '', notify ${current} AND id = ?1 AND notify != 'all'`;

const factOfMembership = `SELECT 'membership' AS about, r.name, n.name AS member, coalesce(m.notify, 'default') AS value
  FROM memberships m JOIN names r ON r.id = m.room JOIN names n ON n.id = m.member WHERE m.room = ? AND m.member = ?`;

/**
 * The names and rooms that are already here join the team. Their mail stays here. What has a fact is left out: it was
 * introduced before a kill, or has changed since the triggers were made.
 */
async function introduce(db: Database): Promise<void> {
  const say = (
    facts: string,
  ) => `INSERT INTO link_queue (about, name, member, value, stamp) SELECT *, 0 FROM (${facts}) f
    WHERE NOT EXISTS (SELECT 1 FROM link_facts WHERE name = f.name AND about = f.about AND member = f.member)`;
  const [sayName, sayMembership] = [say(factsOfName), say(factOfMembership)];
  await eachInTurns(db, db.all<{ id: number }>(`SELECT id ${current}`), ({ id }) => db.run(sayName, id));
  const memberships = db.all<{ room: number; member: number }>("SELECT room, member FROM memberships");
  await eachInTurns(db, memberships, ({ room, member }) => db.run(sayMembership, room, member));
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
    if (fresh) db.run("UPDATE link SET machine = ?, since = ?", newMessageId(), lastSeq(db));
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
  if (linkRow(db).joined === null) await introduce(db);
}

/**
 * At first contact, before anything is sent: what is here outranks old leaves and removals in the stream. A stamp keeps
 * its count and takes the new place in the stream, so after a kill it can be raised again.
 */
export async function joinAt(db: Database, head: number): Promise<void> {
  if (linkRow(db).joined !== null) return;
  const perEntry = stampAt(1);
  const place = await db.write(() => {
    const { clock } = db.get("SELECT clock FROM link") as { clock: number };
    const place = Math.max(stampAt(head + 1), clock - (clock % perEntry));
    // First, so that what changes meanwhile outranks what has been raised.
    db.run("UPDATE link SET clock = ?", place + (clock % perEntry));
    return place;
  });
  const raise = `SET stamp = ? + stamp % ${perEntry}`;
  await eachInTurns(db, db.all<FactKey>("SELECT name, about, member FROM link_facts"), ({ name, about, member }) =>
    db.run(`UPDATE link_facts ${raise} WHERE name = ? AND about = ? AND member = ?`, place, name, about, member),
  );
  const queued = db.all<{ n: number }>("SELECT n FROM link_queue WHERE about != 'receipt' AND stamp IS NOT NULL");
  await eachInTurns(db, queued, ({ n }) => db.run(`UPDATE link_queue ${raise} WHERE n = ?`, place, n));
  await db.write(() => db.run("UPDATE link SET joined = ?", head));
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
