/** The private store's record of watchers: who runs, for whom, and why each one ended. */

import { stateDir } from "../paths.ts";
import { formatIdentity, type Identity, liveness, ownIdentity } from "../process/identity.ts";
import { exists, isWritable } from "../runtime/files.ts";
import type { Database } from "../store/database.ts";
import { openPrivateStore } from "../store/private.ts";
import { wallMs } from "../time.ts";

/** Days of relaunches for a team, and too few to notice on disk. */
export const exitsMax = 200;

/** A record from a PID namespace that is gone can never be seen to end, so it is dropped after 30 days. */
const unseenMsMax = 30 * 86_400_000;

export interface Ending {
  /** One word for programs: those of `endingOf`, or `refused`, `failed`, `reaped` or `killed`. */
  cause: string;
  reason: string;
}

export const vanished: Ending = { cause: "killed", reason: "it was killed or crashed, with no chance to say why" };

export interface Facts {
  name?: string;
  host?: string;
  session?: string;
  instance?: string | null;
  project?: string;
  owner?: Identity;
}

export interface WatcherRow {
  id: number;
  /** Identities, in their stored form. */
  process: string;
  owner: string | null;
  name: string | null;
  host: string | null;
  session: string | null;
  instance: string | null;
  project: string | null;
  started_at: number;
  ended_at: number | null;
  cause: string | null;
  reason: string | null;
}

class Records {
  constructor(private readonly db: Database) {}

  /** Every change goes in here. Unsynced: a power cut ends every watcher anyway. */
  atomically<Result>(work: () => Result): Promise<Result> {
    return this.db.write(work, { synced: false });
  }

  all(): WatcherRow[] {
    return this.db.all("SELECT * FROM watchers ORDER BY id");
  }

  running(): WatcherRow[] {
    return this.db.all("SELECT * FROM watchers WHERE ended_at IS NULL ORDER BY id");
  }

  /** Records this process as a watcher. */
  open({ owner, name, host, session, instance, project }: Facts): number {
    const values = [owner && formatIdentity(owner), name, host, session, instance, project];
    return this.db.insert(
      `INSERT INTO watchers (started_at, process, owner, name, host, session, instance, project)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[wallMs(), ownIdentity(), ...values.map((value) => value ?? null)],
    );
  }

  end(id: number, { cause, reason }: Ending): void {
    this.db.run("UPDATE watchers SET ended_at = ?, cause = ?, reason = ? WHERE id = ?", wallMs(), cause, reason, id);
    this.db.run(
      `DELETE FROM watchers WHERE id IN
           (SELECT id FROM watchers WHERE ended_at IS NOT NULL ORDER BY ended_at DESC, id DESC LIMIT -1 OFFSET ?)`,
      exitsMax,
    );
  }

  /** Closes the records of watchers that died without a word. */
  sweep(): Promise<void> {
    return this.atomically(() => {
      for (const { id, process, started_at } of this.running()) {
        const state = liveness(process);
        if (state === "dead") this.end(id, vanished);
        else if (state === "unknown" && wallMs() - started_at > unseenMsMax) {
          this.db.run("DELETE FROM watchers WHERE id = ?", id);
        }
      }
    });
  }

  /** The label of this owner's running watcher, else the first of `likely` that no other live owner has had. */
  labelFor(owner: Identity, likely: string[]): string | undefined {
    const own = formatIdentity(owner);
    const rows = this.all();
    const running = rows.findLast((row) => row.owner === own && row.ended_at === null && row.session);
    if (running?.session) return running.session;
    const isHeld = (label: string) =>
      rows.some((row) => row.session === label && row.owner && row.owner !== own && liveness(row.owner) !== "dead");
    return likely.find((label) => !isHeld(label));
  }
}

/** Opens the store only for `use`, since an idle watcher should hold as little as it can. */
export async function useRecords<Result>(use: (records: Records) => Result | Promise<Result>): Promise<Result> {
  const db = await openPrivateStore();
  try {
    return await use(new Records(db));
  } finally {
    db.close();
  }
}

/** As `useRecords`, but undefined where the store cannot be written, as in a sandbox. Mail must flow without it. */
export async function withRecords<Result>(
  use: (records: Records) => Result | Promise<Result>,
): Promise<Result | undefined> {
  if (exists(stateDir()) && !isWritable(stateDir())) return undefined;
  return useRecords(use).catch(() => undefined);
}
