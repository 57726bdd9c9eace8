import { loadConfig } from "../config/load.ts";
import { env } from "../env.ts";
import { stateDir } from "../paths.ts";
import type { Hub } from "./hub.ts";
import { LocalHub } from "./local/local-hub.ts";

interface HubOptions {
  /** How long to keep trying a remote hub that does not answer. */
  patienceMs?: number;
}

/** The hub that this environment points at. */
export async function openHub(options: HubOptions = {}): Promise<Hub> {
  const url = env("BELAY_URL");
  if (url) return (await import("../serve/client/connect.ts")).connectHub(url, env("BELAY_TOKEN"), options);
  return openLocalHub();
}

export async function openLocalHub(): Promise<LocalHub> {
  return LocalHub.open(stateDir(), await loadConfig());
}

/** For what belongs to the machine that has the store, whatever BELAY_URL says. */
export async function withLocalHub<Result>(use: (hub: LocalHub) => Promise<Result>): Promise<Result> {
  const hub = await openLocalHub();
  try {
    return await use(hub);
  } finally {
    await hub.close();
  }
}
