/** An install of agmsg: its rosters, its shared store, and those of teams that have their own. */
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { env } from "../../env.ts";
import { BelayError, errorMessage, UsageError } from "../../errors.ts";
import { expandHome } from "../../paths.ts";
import type { Source } from "../source.ts";
import { readMessages } from "./messages.ts";
import { entriesOf, readRosters } from "./rosters.ts";
import { openSnapshot } from "./snapshot.ts";

const usualDir = "~/.agents/skills/agmsg";

async function readStore(path: string, stack: DisposableStack) {
  try {
    return readMessages(await openSnapshot(path, stack), path);
  } catch (cause) {
    if (cause instanceof BelayError) throw cause;
    throw new UsageError(`cannot read ${path} as agmsg's store: ${errorMessage(cause)}`, {
      hint: "nothing was imported: check that agmsg can read it, and that TMPDIR has room for a copy",
      cause,
    });
  }
}

/** The messages' bodies can be read for as long as `stack` lasts. */
export async function readAgmsg(typed: string | undefined, stack: DisposableStack): Promise<Source & { dir: string }> {
  const dir = resolve(expandHome(typed ?? usualDir));
  const storage = resolve((typed === undefined && env("AGMSG_STORAGE_PATH")) || `${dir}/db`);
  // A team that is being moved to its own store is in both, and its own has the later marks.
  const folders = [storage, ...entriesOf(`${storage}/teams`).map((team) => `${storage}/teams/${team}`)];
  const found = (file: string) => folders.map((folder) => `${folder}/${file}`).filter((path) => existsSync(path));
  const [teams, stores] = [readRosters(`${dir}/teams`), found("messages.db")];
  if (teams.length + stores.length === 0) {
    throw new UsageError(`${dir} has neither db/messages.db nor teams/TEAM/config.json`, {
      hint: `name the folder that agmsg is installed in, which is in ${dirname(usualDir)}`,
    });
  }
  const read = [];
  for (const path of stores) read.push(await readStore(path, stack));
  const byKey = new Map(read.flatMap(({ messages }) => messages).map((message) => [message.key, message]));
  const skipped = [
    ...(stores.length === 0 ? [{ what: `${storage}/messages.db`, reason: "there is no such file" }] : []),
    ...found("events.jsonl").map((what) => ({ what, reason: "only agmsg's SQLite stores are read" })),
    ...read.flatMap(({ skipped }) => skipped),
  ];
  return { dir, teams, messages: [...byKey.values()].sort((a, b) => a.at - b.at), skipped };
}
