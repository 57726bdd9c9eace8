/** The watchdog's log, which is for people and scripts. Nothing is read back from it. */

import { env } from "../env.ts";
import { errorMessage } from "../errors.ts";
import { log } from "../log.ts";
import { stateDir } from "../paths.ts";
import { nodeFs } from "../runtime/files.ts";
import { oneLine } from "../text/escape.ts";
import { wallIso } from "../time.ts";
import type { PaneRecord } from "./record.ts";

/** The default log keeps this much, and as much again in the file before it. */
const logBytesMax = 1024 * 1024;

export function describe({ agent, target, pane, status, reason }: PaneRecord): string {
  const who = agent ? (agent.name ? `${agent.name} (${agent.kind})` : agent.kind) : "the pane";
  return `${status}: ${who} in ${target} (${pane}): ${reason}`;
}

function logFile(): string {
  return env("PANE_WATCHDOG_LOG") ?? `${stateDir()}/pane.log`;
}

/** A file that cannot be written is no reason to stop watching. */
export async function writing(file: string, variable: string, write: () => void): Promise<void> {
  try {
    nodeFs().mkdirSync(process.getBuiltinModule("node:path").dirname(file), { recursive: true });
    write();
  } catch (error) {
    await log.warn(`cannot write ${file}: ${errorMessage(error)}`, `set ${variable} to a file that can be written`);
  }
}

export function writeLog(...lines: string[]): Promise<void> {
  const { appendFileSync, statSync, renameSync } = nodeFs();
  const file = logFile();
  return writing(file, "PANE_WATCHDOG_LOG", () => {
    appendFileSync(file, lines.map((line) => `${wallIso()} ${oneLine(line)}\n`).join(""), {
      mode: 0o600,
    });
    if (!env("PANE_WATCHDOG_LOG") && statSync(file).size > logBytesMax) renameSync(file, `${file}.1`);
  });
}
