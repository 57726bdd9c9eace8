/** What members do to holds. Each is one transaction, so of two that race, one wins. */
import { RefusedError, TooLargeError } from "../../errors.ts";
import type { Actor } from "../../hub/hub.ts";
import { connect } from "../../hub/local/membership.ts";
import { findName, type NameRow } from "../../hub/local/names.ts";
import type { Parts } from "../../hub/local/parts.ts";
import { tellQuietly } from "../../hub/local/send.ts";
import { sameName } from "../../hub/names.ts";
import { hasTasks, unclosedTasks } from "../../hub/tasks/glance.ts";
import type { Database } from "../../store/database.ts";
import { holdMigrations } from "../../store/hold-schema.ts";
import { quoted } from "../../text/escape.ts";
import { wallMs } from "../../time.ts";
import { findHolds, type Hold, hasHolds, holdsPerNameMax, lasts, rowsMax } from "./holds.ts";
import { covers, overlap } from "./paths.ts";
import { type Action, crossedNews, releasedNews, taken } from "./wording.ts";

interface HoldRequest {
  project: string;
  worktree: string;
  paths: string[];
  task?: string;
  /** Dead agents that the caller knows to be coming back. */
  awaited: string[];
}

interface ReleaseRequest {
  worktree: string;
  paths: string[];
  /** By the clock that the edits were noted by. */
  at: number;
  /** Whose edits this frees, as far as the caller can see. */
  editors: string[];
}

/** Makes or migrates the tables, and clears them of what has lapsed. */
function prepare(db: Database): void {
  const format = hasHolds(db) ? (db.get<{ format: number }>("SELECT format FROM hold_format")?.format ?? 0) : 0;
  if (format > holdMigrations.length) {
    throw new RefusedError(`the holds in ${db.path} are a newer Belay's`, {
      hint: "they were left untouched: upgrade Belay",
    });
  }
  for (const step of holdMigrations.slice(format)) db.exec(step);
  db.run("UPDATE hold_format SET format = ?", holdMigrations.length);
  db.run(`DELETE FROM holds AS h WHERE NOT EXISTS (SELECT 1 FROM names n WHERE n.id = h.member AND ${lasts(db)})`);
}

function drop(db: Database, holds: Hold[]): void {
  for (const { path, worktree } of holds) db.run("DELETE FROM holds WHERE path = ? AND worktree = ?", path, worktree);
}

/** The task that a hold is for: the one named, or else the member's oldest that is not blocked. */
function taskFor(db: Database, { name }: NameRow, typed: string | undefined): string | null {
  const sql = `SELECT id, state FROM ${unclosedTasks} AND owner = ? ORDER BY n`;
  const owned = hasTasks(db) ? db.all<{ id: string; state: string }>(sql, name) : [];
  if (typed === undefined) return owned.find(({ state }) => state !== "blocked")?.id ?? null;
  const named = owned.find(({ id }) => id === typed.trim().toLowerCase());
  if (named) return named.id;
  throw new RefusedError(`${name} has no unclosed task ${quoted(typed)}`, { hint: `See: belay task list ${name}` });
}

function checkRoom(db: Database, { id, name }: NameRow): void {
  const sql = "SELECT count(*) AS everyone, total(member = ?) AS own FROM holds";
  const { everyone = 0, own = 0 } = db.get<{ everyone: number; own: number }>(sql, id) ?? {};
  if (own <= holdsPerNameMax && everyone <= rowsMax) return;
  const limit =
    own > holdsPerNameMax ? `${name} can have at most ${holdsPerNameMax}` : `a hub keeps at most ${rowsMax}`;
  throw new TooLargeError(`nothing was held, since ${limit} holds`, {
    hint: "hold a folder in place of its files, or release some",
  });
}

/** All of the paths, or none. */
export function hold({ db, config }: Parts, me: Actor, request: HoldRequest): Promise<Hold[]> {
  const { project, worktree, paths, awaited } = request;
  return db.write(() => {
    prepare(db);
    const member = connect(db, config, me);
    const task = taskFor(db, member, request.task);
    const inTheWay = findHolds(db).filter(
      (it) => it.worktree === worktree && it.name !== member.name && paths.some((path) => overlap(path, it.path)),
    );
    const kept = inTheWay.filter(({ dead, name }) => !dead || awaited.some((other) => sameName(other, name)));
    if (kept.length > 0) throw taken(kept.map((it) => ({ ...it, how: "held" })));
    drop(db, inTheWay);
    const sql = "INSERT INTO holds VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET task = excluded.task";
    for (const path of paths) db.run(sql, path, worktree, member.id, project, task, wallMs());
    checkRoom(db, member);
    return findHolds(db, paths).filter((it) => it.worktree === worktree);
  });
}

/** Frees what the member has at or under the paths. A person frees everyone's, and they are told. */
export async function release({ db, config, bell }: Parts, me: Actor, request: ReleaseRequest) {
  const { worktree, paths, at, editors } = request;
  const { told, ...outcome } = await db.write(() => {
    prepare(db);
    const { name, human } = connect(db, config, me);
    const under = findHolds(db).filter((it) => it.worktree === worktree && paths.some((path) => covers(path, it.path)));
    const released = under.filter((it) => human || it.name === name);
    drop(db, released);
    for (const path of paths)
      db.run("REPLACE INTO releases VALUES (?, ?, ?, ?)", human ? "" : name, worktree, path, at);
    db.run(
      "DELETE FROM releases WHERE rowid IN (SELECT rowid FROM releases ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
      rowsMax,
    );
    const losers = new Set(human ? [...released.map((it) => it.name), ...editors] : []);
    const told = [...losers].flatMap((loser) => (!sameName(loser, name) && findName(db, loser)) || []);
    for (const member of told) tellQuietly(db, member, releasedNews(name, paths));
    return { released, person: Boolean(human), told };
  });
  bell.ring(told.map(({ id }) => id));
  return outcome;
}

/** Tells an agent that the caller has gone ahead on its files. */
export async function tellCrossed({ db, bell }: Parts, me: Actor, to: string, action: Action, paths: string[]) {
  const member = findName(db, to);
  if (member?.kind !== "member") return;
  await db.write(() => tellQuietly(db, member, crossedNews(me.name, action, paths)));
  bell.ring([member.id]);
}
