/** agmsg keeps each team in `teams/TEAM/config.json`, whose `agents` has a key for each member. */
import { existsSync, readdirSync } from "node:fs";
import { json } from "../../edit/formats/json.ts";
import { errorCode, errorMessage, UsageError } from "../../errors.ts";
import { readText } from "../../runtime/files.ts";
import type { Source } from "../source.ts";

/** The entries of a folder that may not be there. */
export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (cause) {
    // A path through a file holds nothing either.
    if (errorCode(cause) === "ENOENT" || (errorCode(cause) === "ENOTDIR" && !existsSync(folder))) return [];
    throw new UsageError(`cannot list ${folder}: ${errorMessage(cause)}`, {
      hint: "nothing was imported: it must be a folder that you can read",
      cause,
    });
  }
}

function membersIn(path: string): string[] | undefined {
  try {
    const text = readText(path);
    if (text === undefined) return undefined;
    const { agents } = (json.read(text) ?? {}) as { agents?: unknown };
    if (typeof agents !== "object" || !agents || Array.isArray(agents)) throw new Error('it has no object "agents"');
    return Object.keys(agents).sort();
  } catch (cause) {
    throw new UsageError(`cannot read the roster ${path}: ${errorMessage(cause)}`, {
      hint: "nothing was imported: mend the file, or move it aside to leave that team's room out",
      cause,
    });
  }
}

export function readRosters(folder: string): Source["teams"] {
  return entriesOf(folder).flatMap((name) => {
    const members = membersIn(`${folder}/${name}/config.json`);
    return members ? { name, members } : [];
  });
}
