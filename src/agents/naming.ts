/** Which name and room a new session gets. Call these in the transaction that stores it. */

import type { HostName } from "../hosts/profile.ts";
import { nameCharactersMax } from "../hub/names.ts";
import type { Database } from "../store/database.ts";
import { readAgent } from "./record.ts";
import { isLive } from "./sessions.ts";

/** Leaves room for `-opencode` and a number. */
const suffixCharacters = 14;

/** Whether a name cannot be used, for a reason that only the hub knows. */
type Barred = (name: string) => boolean;

/** A folder's own name, made into a valid name with room left for a suffix. */
function folderName(folder: string): string {
  const own = folder.replace(/\/\.bare$|\.git$/, "").replace(/\/$/, "");
  const name = own
    .slice(own.lastIndexOf("/") + 1)
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w.-]+/g, "-")
    .replace(/^[.-]+|[.-]+$/g, "");
  return (name || "project").slice(0, nameCharactersMax - suffixCharacters);
}

export function isHeld(db: Database, name: string): boolean {
  const session = readAgent(db, name)?.session;
  return session !== undefined && isLive(session);
}

/** Whether an agent that is more than a one-off run has had this name, and so may come back for its mail. */
export function isExpectedBack(db: Database, name: string): boolean {
  return (readAgent(db, name)?.wanted ?? "nothing") !== "nothing";
}

/** `base`, else `base-2` and so on: the first that is free and stands for no other folder. It is this folder's for good. */
function numbered(db: Database, base: string, folder: string, barred: Barred): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? base : `${base}-${number}`;
    const standsFor = db.get<{ folder: string }>("SELECT folder FROM folder_names WHERE name = ?", name)?.folder;
    if ((standsFor ?? folder) !== folder || barred(name)) continue;
    db.run("INSERT OR IGNORE INTO folder_names VALUES (?, ?)", name, folder);
    return name;
  }
}

/** The first of `wanted` that no live session holds, else one made from the worktree's folder. */
export function chooseName(db: Database, host: HostName, worktree: string, wanted: string[], barred: Barred): string {
  const base = `${folderName(worktree)}-${host}`;
  return (
    wanted.find((name) => !isHeld(db, name)) ?? numbered(db, base, worktree, (name) => barred(name) || isHeld(db, name))
  );
}

export function chooseRoom(db: Database, project: string, barred: Barred): string {
  return numbered(db, folderName(project), project, barred);
}

/** The room that the project's latest session joined. */
export function roomOf(db: Database, project: string): string | undefined {
  return db.get<{ room: string }>("SELECT room FROM sessions WHERE project = ? ORDER BY run DESC", project)?.room;
}
