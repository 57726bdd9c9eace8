import * as v from "valibot";
import { env } from "../env.ts";
import { UsageError } from "../errors.ts";
import { quoted } from "../text/escape.ts";
import { Count, Duration } from "../text/values.ts";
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

function variable<Output>(name: string, schema: v.GenericSchema<string, Output>): Output | undefined {
  const text = env(name);
  if (text === undefined) return undefined;
  const result = v.safeParse(schema, text);
  if (result.success) return result.output;
  throw new UsageError(`bad ${name} ${quoted(text)}: ${result.issues[0].message}`, { hint: "correct it, or unset it" });
}

export function readSettings({ session, dryRun = false }: { session?: string; dryRun?: boolean } = {}): Settings {
  const listed = env("PANE_WATCHDOG_SESSIONS")?.split(",") ?? [];
  return {
    intervalMs: variable("PANE_CHECK_INTERVAL", Interval) ?? defaultIntervalMs,
    stuckCycles: variable("STUCK_CYCLES", Count) ?? defaultStuckCycles,
    sessions: session === undefined ? listed.map((name) => name.trim()).filter(Boolean) : [session],
    dryRun,
  };
}

export function covers(sessions: string[], session: string): boolean {
  return sessions.length === 0 || sessions.includes(session);
}
