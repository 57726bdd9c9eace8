import { chmodSync, copyFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { errorMessage, orUndefined, RefusedError, UsageError } from "../errors.ts";
import { Bell } from "../hub/local/bell.ts";
import { isLinked } from "../hub/local/linked.ts";
import { mailDir } from "../paths.ts";
import { exists, isReadable, realPath } from "../runtime/files.ts";
import { makeFolder } from "../store/create.ts";
import { isCut, isDamage } from "../store/damage.ts";
import type { Database } from "../store/database.ts";
import { Draft } from "../store/draft.ts";
import { looking } from "../store/existing.ts";
import { mailFormat, openMailStore } from "../store/mail.ts";
import { migrate, refuseNewer, stepsFor } from "../store/migrate.ts";
import { originOf } from "../store/origin.ts";
import { lowerFence, replaceStore } from "../store/replace.ts";
import { refuseLink } from "../store/unsafe.ts";
import { wallMs } from "../time.ts";
import { type Contents, verify } from "./verify.ts";

/** More messages than any store takes in a millisecond. */
const seqsPerMs = 100;

interface Restored extends Contents {
  file: string;
  /** Where the store that it replaced now is. */
  kept: string | null;
  /** A count of tokens. */
  revoked: number;
}

function unfit(file: string, problem: string): RefusedError {
  return new RefusedError(`${file} is not a sound mail store: ${problem}`, {
    hint: "nothing was changed: use a file that belay hub backup made",
  });
}

/** The file is never opened as a store, which could change it. */
function copyInto(draft: Draft, file: string, store: string): void {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || !isReadable(file)) {
    throw new UsageError(`${file} is not a file that can be read`, { hint: "name one that belay hub backup made" });
  }
  if (realPath(file) === store) throw new UsageError(`${file} is the store itself`, { hint: "name a backup of it" });
  // A store that was replaced, or copied by hand, has its last mail in its log.
  for (const suffix of exists(`${file}-wal`) ? ["", "-wal"] : [""]) {
    copyFileSync(file + suffix, draft.path + suffix);
    chmodSync(draft.path + suffix, 0o600);
  }
}

/** Clears what was true only while the backup was made, and what a salvage may have left half there. */
function freshen(db: Database): void {
  lowerFence(db);
  db.exec(`DELETE FROM claims; DELETE FROM streams; DROP TABLE IF EXISTS spans;
    DELETE FROM receipts WHERE seq NOT IN (SELECT seq FROM messages);
    INSERT INTO search (search) VALUES ('delete-all'); DELETE FROM indexed; INSERT INTO indexed VALUES (0)`);
  if (isLinked(db)) db.run("UPDATE link SET holder = NULL");
}

async function makeReady(db: Database, file: string): Promise<Contents> {
  const header = "SELECT application_id AS id, page_size AS pageBytes FROM pragma_application_id, pragma_page_size";
  try {
    const { id, pageBytes } = db.get(header) as { id: number; pageBytes: number };
    if (id !== mailFormat.applicationId) throw unfit(file, "it is empty, or another kind of database");
    if (isCut(db.path, statSync(db.path).size, pageBytes)) throw unfit(file, "it has been cut short");
    refuseNewer(db, mailFormat, file);
    await migrate(db, await stepsFor(db, id, mailFormat));
    db.exec("PRAGMA journal_mode = WAL");
    await db.write(() => freshen(db));
    return verify(db, (problem) => unfit(file, problem));
  } catch (error) {
    throw isDamage(error) ? unfit(file, errorMessage(error)) : error;
  }
}

/**
 * A remote reader keeps its place by seq, and would pass over new mail that got the seqs of lost mail. The store that
 * knew the last one may be past reading, so they go on from the time of day.
 */
function skipSeqs(restored: Database, old: Database | undefined): void {
  const last = "SELECT max(seq) AS seq FROM (SELECT seq FROM sqlite_sequence WHERE name = 'messages')";
  const used = [restored, old].map((db) => orUndefined(() => Number(db?.get<{ seq: number }>(last)?.seq)) || 0);
  restored.run("DELETE FROM sqlite_sequence WHERE name = 'messages'");
  restored.run(
    "INSERT INTO sqlite_sequence VALUES ('messages', CAST(? AS INTEGER))",
    Math.max(...used, wallMs() * seqsPerMs),
  );
}

/** A token outlives a restore only if its name is the same member before and after. Gives the count of the others. */
function revokeStrays(own: Database, restored: Database, old: Database | undefined): number {
  const row = "SELECT removed FROM names WHERE id = ? AND name = ?";
  const oldOrigin = old && orUndefined(() => originOf(old));
  const otherSince = oldOrigin === undefined || oldOrigin === originOf(restored) ? Number.POSITIVE_INFINITY : oldOrigin;
  const strays = own
    .all<{ hash: string; name: string; member: number; made_at: number }>("SELECT * FROM tokens WHERE run IS NULL")
    .filter(({ name, member, made_at }) => {
      const removed = (db?: Database) => orUndefined(() => db?.get<{ removed: number }>(row, member, name)?.removed);
      return removed(restored) !== 0 || removed(old) === 1 || made_at >= otherSince;
    });
  for (const { hash } of strays) own.run("DELETE FROM tokens WHERE hash = ?", hash);
  return strays.length;
}

/** Makes a backup the mail store, and keeps the one that it replaces. */
export async function restore(typed: string): Promise<Restored> {
  const file = resolve(typed);
  refuseLink(mailDir());
  makeFolder(mailDir());
  const store = `${realPath(mailDir())}/mail.db`;
  using draft = new Draft(store);
  copyInto(draft, file, store);
  const contents = await draft.use((db) => makeReady(db, file));
  let revoked = 0;
  const kept = await looking((own) =>
    replaceStore(store, draft.path, mailFormat, (old) =>
      draft.use(async (restored) => {
        await restored.write(() => skipSeqs(restored, old));
        await own?.write(() => {
          revoked = revokeStrays(own, restored, old);
          // The backup may not know a running agent, whose next hook then joins again.
          own.run("UPDATE sessions SET joined = 0 WHERE state != 'ended'");
        });
      }),
    ),
  );
  const db = await openMailStore();
  new Bell(mailDir(), db).ring();
  db.close();
  return { file, ...contents, kept, revoked };
}
