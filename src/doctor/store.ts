import { randomBytes } from "node:crypto";
import { rmSync, statSync, writeFileSync } from "node:fs";
import { quote } from "shlex";
import { env } from "../env.ts";
import type { LocalHub } from "../hub/local/local-hub.ts";
import { openHub, withLocalHub } from "../hub/open.ts";
import { stateDir } from "../paths.ts";
import { lookAtTeam } from "../status/team.ts";
import type { Teammate } from "../status/teammate.ts";
import { findDamage } from "../store/damage.ts";
import type { Database } from "../store/database.ts";
import { looking } from "../store/existing.ts";
import { plural } from "../text/table.ts";
import { fault, ok, type Verdict } from "./finding.ts";

/** Someone is waiting for the answer, and a hub that is away is what they came to hear about. */
const patienceMs = 1000;

interface HubState {
  verdicts: Verdict[];
  members: Teammate[];
}

/** A log that has been used before has room for a few more writes, even on a full disk. */
const roomBytesMin = 256 * 1024;

async function prove(db: Database): Promise<void> {
  const problem = findDamage(db, { indexes: false });
  if (problem) throw db.condemn(problem);
  // Changes nothing, but is written and synced as a send is.
  await db.write(() => {
    db.exec(`PRAGMA user_version = ${db.get<{ user_version: number }>("PRAGMA user_version")?.user_version}`);
  });
  const trial = `${db.path}.${crypto.randomUUID()}`;
  try {
    writeFileSync(trial, randomBytes(roomBytesMin), { flag: "wx", flush: true });
  } catch (error) {
    throw Object.assign(error as Error, { path: stateDir() });
  } finally {
    rmSync(trial, { force: true });
  }
}

async function localHub(hub: LocalHub): Promise<HubState> {
  await prove(hub.db);
  const members = await lookAtTeam(hub);
  return { members, verdicts: [ok(`${hub.db.path} is sound and writable, with ${plural(members.length, "member")}`)] };
}

async function remoteHub(url: string): Promise<HubState> {
  const hub = await openHub({ patienceMs });
  try {
    const name = await hub.identify([]);
    const shown = url.replace(/\/\/[^/]*@/, "//");
    return {
      members: await lookAtTeam(hub),
      verdicts: [ok(`the hub at ${shown} answers, and the token is ${name}'s`)],
    };
  } finally {
    await hub.close();
  }
}

export function checkHub(): Promise<HubState> {
  const url = env("BELAY_URL");
  return url ? remoteHub(url) : withLocalHub(localHub);
}

export function checkPrivateStore(): Promise<Verdict[]> {
  return looking(async (db) => {
    if (db) await prove(db);
    const mode = statSync(stateDir(), { throwIfNoEntry: false })?.mode ?? 0;
    if (!(mode & 0o022)) return [];
    return [
      fault(`other users can write ${stateDir()}, and so change what hooks run`, `chmod 700 ${quote(stateDir())}`),
    ];
  });
}
