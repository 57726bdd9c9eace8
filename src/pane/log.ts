/** The watchdog's log and state file, which are for people and scripts. Nothing is read back from them. */
import { env } from "../env.ts";
import { errorMessage } from "../errors.ts";
import { log } from "../log.ts";
import { stateDir } from "../paths.ts";
import { nodeFs, realPath } from "../runtime/files.ts";
import { oneLine } from "../text/escape.ts";
import type { PaneRecord } from "./record.ts";
import { recentRestarts } from "./results.ts";

/** The default log keeps this much, and as much again in the file before it. */
const logBytesMax = 1024 * 1024;

export function describe({ tenant, target, pane, status, reason }: PaneRecord): string {
  const who = tenant ? (tenant.name ? `${tenant.name} (${tenant.kind})` : tenant.kind) : "the pane";
  return `${status}: ${who} in ${target} (${pane}): ${reason}`;
}

export function logFile(): string {
  return env("PANE_WATCHDOG_LOG") ?? `${stateDir()}/pane.log`;
}

/** A file that cannot be written is no reason to stop watching. */
async function writing(file: string, variable: string, write: () => void): Promise<void> {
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
    appendFileSync(file, lines.map((line) => `${new Date().toISOString()} ${oneLine(line)}\n`).join(""), {
      mode: 0o600,
    });
    if (!env("PANE_WATCHDOG_LOG") && statSync(file).size > logBytesMax) renameSync(file, `${file}.1`);
  });
}

const seconds = (at: number | undefined) => Math.floor((at ?? 0) / 1000);

export async function writeStateFile(records: () => PaneRecord[]): Promise<void> {
  const wanted = env("PANE_STATE_FILE");
  if (!wanted) return;
  const entries = records().map((record) => [
    record.target,
    {
      hash: record.progress?.hash ?? "",
      same_count: record.progress?.quiet ?? 0,
      status: record.status,
      last_change: seconds(record.progress?.changedAt ?? record.checkedAt),
      last_check: seconds(record.checkedAt),
      restart_attempts: recentRestarts(record),
      last_restart: seconds(record.restarts.at(-1)),
      current_command: record.command,
    },
  ]);
  const { writeFileSync, renameSync, rmSync, statSync } = nodeFs();
  const file = realPath(wanted) ?? wanted;
  await writing(file, "PANE_STATE_FILE", () => {
    if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error("it is not a regular file");
    const draft = `${file}.${crypto.randomUUID().slice(-12)}`;
    try {
      writeFileSync(draft, `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`, { flag: "wx" });
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  });
}
