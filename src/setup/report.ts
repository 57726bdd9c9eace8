import type { HostName, Mode } from "../hosts/profile.ts";
import type { Caveat } from "../hosts/setup-profile.ts";
import { oneLine } from "../text/escape.ts";
import { modeLabel } from "./modes.ts";
import type { FilePlan } from "./plan.ts";

export interface Change {
  action: "create" | "update" | "delete";
  path: string;
  what: string;
}

/** What setup did for one host, or would do. */
export interface SetupReport {
  host: HostName;
  project: string;
  /** Null once it is removed. */
  mode: Mode | null;
  unattended: boolean;
  dryRun: boolean;
  changes: Change[];
  notes: Pick<Caveat, "detail" | "fix">[];
}

export function changeOf({ path, before, after }: FilePlan, what: string): Change {
  return { action: before === null ? "create" : after === null ? "delete" : "update", path, what };
}

export function formatReport({ host, project, mode, unattended, dryRun, changes, notes }: SetupReport): string {
  const unchanged = changes.length === 0;
  const state = mode
    ? `${unchanged ? "already" : dryRun ? "would be" : "now"} set up in ${project}, in ${modeLabel(mode)} mode`
    : `${unchanged ? "not set up in" : `${dryRun ? "would be " : ""}removed from`} ${project}`;
  return [
    `${host}: ${state}${unattended ? ", unattended" : ""}${unchanged ? "; nothing to change" : ""}`,
    ...changes.map(({ action, path, what }) => `  ${dryRun ? `would ${action}` : `${action}d`} ${path}: ${what}`),
    ...notes.flatMap(({ detail, fix }) => [`  note: ${detail}`, ...fix.split("\n").map((line) => `    ${line}`)]),
  ]
    .map(oneLine)
    .join("\n");
}
