/** Outside a wrapper, a short-lived `belay drain` delivers for a caller that must not wait. */

import { selfCommand } from "#runtime/self";
import { errorMessage } from "../errors.ts";
import { ownIdentity } from "../process/identity.ts";
import { environment, extraDescriptors } from "../runtime/inherited.ts";
import { spawn } from "../runtime/spawn.ts";
import { openPrivateStore } from "../store/private.ts";
import { lessLockWaits } from "../store/waiting.ts";
import { backgroundVariable } from "./wanted.ts";

export function startInBackground(deadlineMs: number | undefined): void {
  const argv = [...selfCommand(), "drain", ...(deadlineMs === undefined ? [] : [`--deadline=${deadlineMs}ms`])];
  // A host waits until every pipe that it gave its hook has closed.
  const close = extraDescriptors();
  spawn(argv, { env: environment({ [backgroundVariable]: ownIdentity() }), quiet: true, detached: true, close });
}

/** `holder` is the caller, whose events these are. */
export async function deliverInBackground(holder: string, deadlineMs: number): Promise<void> {
  delete process.env[backgroundVariable];
  const [{ adopt }, { recordProblem }, { deliverOwn }] = await Promise.all([
    import("./events/queue.ts"),
    import("./problems.ts"),
    import("./deliver-own.ts"),
  ]);
  const db = await openPrivateStore();
  const noted: Promise<void>[] = [];
  // With no terminal, there is nowhere else to say that the store would not take it.
  const warn = (message: string) => void noted.push(db.write(() => recordProblem(db, message)).catch(() => {}));
  try {
    await adopt(db, holder);
    await deliverOwn(db, { deadlineMs: lessLockWaits(deadlineMs), warn });
  } catch (error) {
    warn(errorMessage(error));
  } finally {
    await Promise.all(noted);
    db.close();
  }
}
