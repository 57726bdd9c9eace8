/** A pane's record as it is printed. */

import { quote } from "shlex";
import type { Member } from "../hub/hub.ts";
import { table } from "../text/table.ts";
import { ago, iso, wallMs } from "../time.ts";
import { restartWindowMs, type Status } from "./decide.ts";
import type { PaneRecord } from "./record.ts";

export interface PaneResult {
  pane: string;
  target: string;
  name: string | null;
  /** The host, or the program of any other agent. */
  host: string | null;
  status: Status;
  reason: string;
  /** In the last hour. */
  restarts: number;
  action: string | null;
  /** Counted checks with no progress. */
  stale: number;
  unread: number | null;
  command: string;
  lastChangeAt: string;
  checkedAt: string;
}

const icons: Record<Status, string> = {
  OK: "✓",
  IDLE: "○",
  WAITING: "?",
  LIMITED: "◔",
  STALE: "~",
  STUCK: "!",
  DEAD: "✗",
  RESTARTING: "↻",
  ESCALATED: "‼",
};

export function recentRestarts({ restarts }: PaneRecord): number {
  return restarts.filter((at) => wallMs() - at < restartWindowMs).length;
}

export function resultOf(record: PaneRecord, members: Map<string, Member>): PaneResult {
  const { pane, target, status, reason, action, command, agent, progress, checkedAt } = record;
  const name = agent?.name ?? null;
  return {
    pane,
    target,
    name,
    host: agent?.kind ?? null,
    status,
    reason,
    restarts: recentRestarts(record),
    action,
    stale: progress?.quiet ?? 0,
    unread: members.get(name?.toLowerCase() ?? "")?.unread ?? null,
    command,
    lastChangeAt: iso(progress?.changedAt ?? checkedAt),
    checkedAt: iso(checkedAt),
  };
}

export function howToAnswer(target: string): string {
  return `answer it in its pane: tmux attach -t ${quote(target)}`;
}

export function formatResults(results: PaneResult[]): string {
  if (results.length === 0) return "no panes";
  return table(
    [" ", "PANE", "NAME", "STATUS", "STALE", "LAST CHANGE", "RESTARTS", "UNREAD", "REASON"],
    results.map((result) => [
      icons[result.status],
      result.target,
      result.name ?? `(${result.host ?? result.command})`,
      result.status,
      String(result.stale),
      ago(Date.parse(result.lastChangeAt)),
      String(result.restarts),
      String(result.unread ?? "-"),
      result.action && !result.reason.includes(result.action) ? `${result.reason} [${result.action}]` : result.reason,
    ]),
  );
}
