/** What `up` and `down` share: their turn, the names that they are given, and what they print. */
import { mkdirSync } from "node:fs";
import { errorHint, errorMessage, TimeoutError, UnknownError } from "../errors.ts";
import { sameName } from "../hub/names.ts";
import { log } from "../log.ts";
import { stateDir } from "../paths.ts";
import { awaitLock, tryLock } from "../runtime/lock.ts";
import { shortPath } from "../status/attention.ts";
import { quoted } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";
import { table } from "../text/table.ts";

/** Time for a large team on one slow host. */
const turnMsMax = 15 * 60_000;

export interface TeamResult {
  name: string;
  action: "started" | "resumed" | "kept" | "stopped" | "failed";
  dir: string | null;
  reason: string | null;
}

/** Gives the cause in full on stderr, since a table has room for one line. */
export async function failure(name: string, dir: string | null, error: unknown): Promise<TeamResult> {
  await log.error(`${name}: ${errorMessage(error)}`, errorHint(error));
  return { name, action: "failed", dir, reason: errorMessage(error) };
}

export function formatTeamResults(results: TeamResult[]): string {
  if (results.length === 0) return "no agents";
  const rows = results.map(({ name, action, dir, reason }) => [name, action, dir ? shortPath(dir) : "", reason ?? ""]);
  return table(["NAME", "ACTION", "FOLDER", "NOTE"], rows);
}

export const exitCodeOf = (results: TeamResult[]) => Number(results.some(({ action }) => action === "failed"));

/** Those with these names, each once. Of two with one name, the first. */
export function pick<Item extends { name: string }>(items: Item[], names: string[]): Item[] {
  const found = names.map((name) => {
    const item = items.find((it) => sameName(it.name, name));
    if (item) return item;
    const known = new Set(items.map((it) => it.name));
    const hint = known.size > 0 ? `${didYouMean(name, known)}It has ${[...known].join(", ")}` : "See: belay up --help";
    throw new UnknownError(`this project has no agent named ${quoted(name)}`, { hint });
  });
  return [...new Set(found)];
}

/** One `up` or `down` runs at a time, for all projects, since their agents share logins too. */
export async function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  mkdirSync(stateDir(), { recursive: true, mode: 0o700 });
  const file = `${stateDir()}/team.lock`;
  const wait = () => log.info("waiting for another belay up or down").then(() => awaitLock(file, turnMsMax));
  const lock = tryLock(file) ?? (await wait());
  if (!lock) throw new TimeoutError("another belay up or down has not finished", { hint: "end it, and try again" });
  return work().finally(lock.release);
}
