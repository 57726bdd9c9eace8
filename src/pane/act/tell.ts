/** The watchdog's part in telling the people. What it observes opens needs, and the supervisor runs their alerts. */
import { orUndefined } from "../../errors.ts";
import { leaveContext } from "../../needs/alerts/context.ts";
import { printTo } from "../../runtime/print.ts";
import { unsynced } from "../../store/database.ts";
import { oneLine } from "../../text/escape.ts";
import { describe, writeLog } from "../log.ts";
import type { PaneRecord } from "../record.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Finding } from "../survey.ts";

/** Before any need opens, so that its alerts run with this check's variables, config and hub. */
export async function leaveContextOf({ db, settings }: Snapshot, findings: Finding[]): Promise<void> {
  const socket = findings.find(({ record }) => record.agent)?.record.socket;
  if (socket && !settings.dryRun) await db.write(() => leaveContext(db, socket, settings.intervalMs), unsynced);
}

export async function tell(record: PaneRecord, news: string): Promise<void> {
  Object.assign(record, { told: news, action: "told" });
  if (record.status !== "ESCALATED") return;
  const line = `ALERT: ${oneLine(describe(record))}`;
  await writeLog(line);
  orUndefined(() => printTo(2, `${line}\n`));
}
