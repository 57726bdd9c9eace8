import * as v from "valibot";
import { env } from "../env.ts";
import { Count, Duration, parseVariable } from "../text/values.ts";
import type { Patience } from "./decide.ts";

/** With these, an agent is stuck after four still minutes, which few healthy steps take. */
const defaultIntervalMs = 120_000;
const defaultStuckCycles = 2;

export interface Settings extends Patience {
  /** Only these tmux sessions. Empty for all. */
  sessions: string[];
  dryRun: boolean;
}

const Interval = v.pipe(Duration, v.gtValue(0, "expected a duration above zero"));

export function readSettings({ session, dryRun = false }: { session?: string; dryRun?: boolean } = {}): Settings {
  const listed = env("PANE_WATCHDOG_SESSIONS")?.split(",") ?? [];
  return {
    intervalMs: parseVariable(Interval, "PANE_CHECK_INTERVAL") ?? defaultIntervalMs,
    stuckCycles: parseVariable(Count, "STUCK_CYCLES") ?? defaultStuckCycles,
    sessions: session === undefined ? listed.map((name) => name.trim()).filter(Boolean) : [session],
    dryRun,
  };
}

export function covers(sessions: string[], session: string): boolean {
  return sessions.length === 0 || sessions.includes(session);
}
