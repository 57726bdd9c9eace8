/** All that a wrapper does besides running its command. */

import { errorMessage } from "../../errors.ts";
import { log } from "../../log.ts";
import { openPrivateStore } from "../../store/private.ts";
import {
  hurryLockWaits,
  LockedError,
  lessLockWaits,
  limitLockWaits,
  lockDeadline,
  lockWaitedMs,
} from "../../store/waiting.ts";
import { elapsedMs } from "../../time.ts";
import { finishEcho } from "../events/echo.ts";
import { currentFolder, handlerEvent } from "../events/session.ts";
import type { Ending } from "../events/turn.ts";
import { instanceDisposed, sessionIdle } from "../library/events.ts";
import { readEndpoints } from "../otlp/endpoints.ts";
import { stillDraining } from "../skip.ts";
import { loadHandlers } from "../wanted.ts";
import { Warnings } from "../warnings.ts";
import type { Child, End } from "./child.ts";
import { signalName } from "./signals.ts";
import { type Plan, StoredRun } from "./stored.ts";

/** However short the deadline, another process's ordinary write is waited for. */
const recordMsMin = 500;

export interface Run {
  /** For the command's environment. */
  variables: Record<string, string>;
  /** Never throws. */
  drain(end: End): Promise<void>;
}

function endingOf(end: End): Ending {
  if ("exitCode" in end) return { cause: "exit", ...end, error: end.exitCode ? String(end.exitCode) : undefined };
  const signal = signalName(end.killedBy);
  return { cause: "exit", exitCode: 128 + end.killedBy, signal, error: signal };
}

/** With no store there are no turns to know of, but the handlers still get their two events. */
async function drainWithoutStore({ handlers, deadlineMs, skip, warn }: Plan, ending: Ending, pid?: number) {
  const instance = { cwd: currentFolder(), owner: pid?.toString() };
  const events = [sessionIdle, instanceDisposed].map((type) => handlerEvent(type, instance, ending));
  const { dispatcherFor } = await import("../events/dispatch.ts");
  const end = elapsedMs() + deadlineMs;
  await (await dispatcherFor(handlers, events, { warn, echo: true })).shutdown({ events, deadlineMs, signal: skip });
  await finishEcho(end, skip, warn);
}

/** Throws for a broken config, before the command has started. Nothing else keeps it from running. */
export async function prepareRun(child: Child, deadlineMs: number): Promise<Run | undefined> {
  const handlers = await loadHandlers();
  const { http: endpoints, untouched } = readEndpoints();
  for (const [reason, signals] of untouched) {
    await log.warn(
      `${reason}, so the command's settings for ${signals.join(", ")} are left alone, with no spool`,
      "Belay spools, and sends its turn spans, only over OTLP/HTTP",
    );
  }
  if (handlers.length + endpoints.length === 0) return undefined;
  const skip = new AbortController();
  skip.signal.addEventListener("abort", hurryLockWaits);
  const warnings = new Warnings({ held: true });
  const plan = { handlers, endpoints, deadlineMs, skip: skip.signal, warn: warnings.add };
  let stored: StoredRun | undefined;
  try {
    using _waits = lockDeadline(deadlineMs);
    stored = await StoredRun.start(await openPrivateStore(), plan, child);
  } catch (error) {
    await log.warn(
      `cannot use the state folder, so there are no turns or spool, and the command exports directly: ${errorMessage(error)}`,
      error instanceof LockedError ? error.hint : "set BELAY_HOME to a folder that you can write",
    );
  }
  return {
    variables: stored?.variables ?? {},
    async drain(end) {
      warnings.release();
      child.onLateInterrupt = () => (child.interrupts > 1 ? skip.abort() : log.info(stillDraining));
      const ending = endingOf(end);
      using _waits = lockDeadline(deadlineMs);
      const before = lockWaitedMs();
      try {
        // The handlers can run without the store, so it must leave them time.
        using _half = limitLockWaits(Math.max(deadlineMs / 2, recordMsMin));
        await stored?.end(ending);
      } catch (error) {
        warnings.add(`the end was not recorded: ${errorMessage(error)}`);
        stored = undefined;
      }
      const leftMs = lessLockWaits(deadlineMs, before);
      const drained = stored
        ? stored.drain(leftMs)
        : drainWithoutStore({ ...plan, deadlineMs: leftMs }, ending, child.pid);
      await drained.catch((error) => warnings.add(errorMessage(error)));
      await warnings.written();
    },
  };
}
