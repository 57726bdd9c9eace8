/** One watchdog judges at a time, and one restarts a pane. A lock goes with its holder, however that ends. */

import { TimeoutError } from "../errors.ts";
import { stateDir } from "../paths.ts";
import { nodeFs } from "../runtime/files.ts";
import { awaitLock, isLocked, type Lock, tryLock } from "../runtime/lock.ts";
import type { PaneKey } from "./record.ts";

/** Longer than a check whose alerts all time out. */
const waitMsMax = 90_000;

function lockFile(name: string): string {
  return `${stateDir()}/pane/${name}.lock`;
}

function preparedLockFile(name: string): string {
  nodeFs().mkdirSync(`${stateDir()}/pane`, { recursive: true, mode: 0o700 });
  return lockFile(name);
}

const paneName = ({ server, pane }: PaneKey) => `${server}-${pane.slice(1)}`;

export async function exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
  const lock = await awaitLock(preparedLockFile("check"), waitMsMax);
  if (!lock) throw new TimeoutError("another watchdog has not finished its check", { hint: "See: belay doctor" });
  try {
    return await work();
  } finally {
    lock.release();
  }
}

/** Call it only within `exclusively`. Until it is released, checks leave the pane and its record alone. */
export function claimPane(key: PaneKey): Lock | undefined {
  return tryLock(preparedLockFile(paneName(key)));
}

export function isClaimed(key: PaneKey): boolean {
  return isLocked(lockFile(paneName(key)));
}

/** For a pane that is gone for good. */
export function dropClaim(key: PaneKey): void {
  nodeFs().rmSync(lockFile(paneName(key)), { force: true });
}
