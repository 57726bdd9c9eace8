import { mkdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { mayWrite, missingFolders, readSettings, writeAtomically } from "../edit/disk.ts";
import { BelayError, errorMessage, RefusedError, TimeoutError } from "../errors.ts";
import { stateDir } from "../paths.ts";
import { awaitLock } from "../runtime/lock.ts";
import type { Database } from "../store/database.ts";
import { openPrivateStore } from "../store/private.ts";
import { forgetFolder, madeFolder, recordFolder } from "./journal.ts";
import type { FilePlan } from "./plan.ts";
import { type Projects, projectsFile } from "./settings.ts";

/** A setup takes about a second, and a script may start a dozen agents at once. */
const lockMsMax = 60_000;

/** Runs `work` while no other setup does. */
export async function changing<Result>(work: (db: Database) => Promise<Result>): Promise<Result> {
  const db = await openPrivateStore();
  try {
    const lock = await awaitLock(`${stateDir()}/setup.lock`, lockMsMax);
    if (lock) return await work(db).finally(lock.release);
    throw new TimeoutError("another belay setup is still running", { hint: "wait for it or end it, then try again" });
  } finally {
    db.close();
  }
}

export const differs = ({ before, after }: FilePlan) => before !== after;

/** Run before the first write, so that a host is changed whole or not at all. */
export function refuseReadOnly(plans: FilePlan[]): void {
  const stuck = plans.find((plan) => differs(plan) && !mayWrite(plan.path));
  if (!stuck) return;
  throw new RefusedError(`${stuck.path} is read-only`, {
    hint: "make it and its folder writable, or if this is a sandbox, run belay setup outside it",
  });
}

async function removeMadeFolders(db: Database, from: string): Promise<void> {
  for (let folder = from; madeFolder(db, folder); folder = dirname(folder)) {
    try {
      rmdirSync(folder);
    } catch {
      // Someone has put it to use.
      return;
    }
    await forgetFolder(db, folder);
  }
}

export async function apply(db: Database, { path, before, after }: FilePlan): Promise<void> {
  if (readSettings(path) !== before) {
    throw new RefusedError(`${path} changed while Belay was editing it`, { hint: "run the command again" });
  }
  try {
    if (after === null) {
      rmSync(path);
      await removeMadeFolders(db, dirname(path));
      return;
    }
    for (const folder of missingFolders(path).folders) await recordFolder(db, folder);
    mkdirSync(dirname(path), { recursive: true });
    writeAtomically(path, after);
  } catch (cause) {
    const hint = "it is as it was: check its folder's permissions and free space, then run the command again";
    throw new BelayError(`cannot write ${path}: ${errorMessage(cause)}`, { hint, cause });
  }
}

export function saveProjects(projects: Projects): void {
  writeAtomically(projectsFile(), `${JSON.stringify(projects, null, 2)}\n`, 0o600);
}
