/** `peek`, `restart` and `stop`: what a person does to one agent. */

import { BelayError, RefusedError } from "../errors.ts";
import { pidOf } from "../process/identity.ts";
import { isInteractiveShell } from "../process/shells.ts";
import { beginRestart, endAgent, restart } from "./act/restart.ts";
import { findOccupant, foregroundOf } from "./agents/occupant.ts";
import { refusalOf } from "./agents/pane-agent.ts";
import { claim, type Found, find, withEverySession } from "./find.ts";
import { dropClaim, exclusively } from "./locks.ts";
import { describe, writeLog } from "./log.ts";
import { forget, saveRecords } from "./record.ts";
import { reportNow, want } from "./report.ts";
import { type PaneResult, resultOf } from "./results.ts";
import { atEmptyShellPrompt } from "./screen/ending.ts";
import { closePane } from "./tmux/control.ts";

export function peek(name: string): Promise<PaneResult & { screen: string }> {
  return withEverySession(async (watchdog) => {
    const { record, snapshot, pane } = await exclusively(() => find(watchdog, name, { keep: false }));
    return { ...resultOf(record, snapshot.members), screen: pane.lines.join("\n") };
  });
}

function obstacleTo({ snapshot, pane, agent }: Found): string | undefined {
  const refusal = refusalOf(snapshot, agent);
  if (refusal || pane.exit || findOccupant(pane, snapshot.table, snapshot.kinds)) return refusal;
  const foreground = foregroundOf(pane, snapshot.table);
  if (!foreground || !isInteractiveShell(foreground)) return `the pane now runs ${pane.command}`;
  return atEmptyShellPrompt(pane, pane.keyAt < agent.seenAt) ? undefined : "its shell is not at an empty prompt";
}

/** A person's restart also gives the agent a new budget. */
export function restartByName(name: string): Promise<PaneResult> {
  return withEverySession(async (watchdog) => {
    const [{ record, snapshot }, lock] = await exclusively(async () => {
      const found = await find(watchdog, name);
      const obstacle = found.verdict && obstacleTo(found);
      if (obstacle)
        throw new RefusedError(`${name} was not restarted: ${obstacle}`, { hint: `See: belay pane peek ${name}` });
      const lock = claim(found);
      beginRestart(found.record, found.agent, "restarted by hand");
      found.record.restarts = [];
      await saveRecords(watchdog.db, [found.record]);
      return [found, lock] as const;
    });
    await restart(snapshot, record).finally(lock.release);
    await writeLog(describe(record));
    if (record.action !== "restarted") throw new BelayError(describe(record), { hint: `See: belay pane peek ${name}` });
    return resultOf(record, snapshot.members);
  });
}

/** Ends the agent, and closes its pane unless a shell is left in it. Its name and mail stay. */
export function stopByName(name: string, wanted: "stopped" | "down" = "stopped"): Promise<PaneResult> {
  return withEverySession((watchdog) =>
    exclusively(async () => {
      const found = await find(watchdog, name);
      const { record, agent, snapshot, pane } = found;
      const lock = claim(found);
      try {
        await want(snapshot, agent, wanted);
        const obstacle = await endAgent(record, agent);
        if (obstacle) {
          await want(snapshot, agent, "running");
          throw new RefusedError(`${name} was not stopped: ${obstacle}`);
        }
        await reportNow(snapshot, record, { kind: "exit" });
        Object.assign(agent, { over: "it was stopped", down: undefined });
        Object.assign(record, { status: "OK", reason: agent.over, action: "stopped" });
        await saveRecords(watchdog.db, [record]);
        if (pane.exit || pidOf(agent.processes[0]) === pane.pid) {
          await closePane(pane.id);
          await forget(watchdog.db, record);
          dropClaim(record);
        }
      } finally {
        lock.release();
      }
      await writeLog(describe(record));
      return resultOf(record, snapshot.members);
    }),
  );
}
