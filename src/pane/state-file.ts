/** `PANE_STATE_FILE`, which is for people and scripts. Nothing is read back from it. */

import { env } from "../env.ts";
import { nodeFs, realPath } from "../runtime/files.ts";
import { writing } from "./log.ts";
import type { PaneRecord } from "./record.ts";
import { recentRestarts } from "./results.ts";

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
  const { writeFileSync, statSync } = nodeFs();
  const { replaceFile } = await import("../edit/disk.ts");
  const file = realPath(wanted) ?? wanted;
  await writing(file, "PANE_STATE_FILE", () => {
    if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error("it is not a regular file");
    const text = `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`;
    replaceFile(file, (draft) => writeFileSync(draft, text, { flag: "wx" }));
  });
}
