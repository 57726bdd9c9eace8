/** All that a wrapper does besides running its command. */
import type { HandlerConfig } from "../../config/drain.ts";
import { errorMessage } from "../../errors.ts";
import { log } from "../../log.ts";
import { formatIdentity, identify } from "../../process/identity.ts";
import type { Database } from "../../store/database.ts";
import { openPrivateStore } from "../../store/private.ts";
import { Delivery, loadHandlers } from "../delivery.ts";
import { dispatcherFor } from "../events/dispatch.ts";
import { adoptAbandoned } from "../events/queue.ts";
import { endRun, noteCommand, startRun } from "../events/runs.ts";
import { currentFolder, handlerEvent, Ledger } from "../events/session.ts";
import { type Ending, readTracing } from "../events/turn.ts";
import { instanceDisposed, sessionIdle } from "../library/events.ts";
import { me } from "../me.ts";
import { type Endpoint, readEndpoints } from "../otlp/endpoints.ts";
import { startReceiver } from "../otlp/receiver.ts";
import { redirect } from "../otlp/redirect.ts";
import { buryDead } from "../recover.ts";
import { backlog, describeBacklog } from "../status.ts";
import { wrapperVariable } from "../wanted.ts";
import { stillDraining, Warnings } from "../warnings.ts";
import type { Child, End } from "./child.ts";
import { signalName } from "./signals.ts";

/** Finds what a hook left without ringing, as one in another PID namespace must. */
const lookMs = 5000;

/**
 * A wrapper exits with the store open: closing folds in SQLite's log and deletes it, and with making it again that is
 * four disk syncs for each command. The next process reads the whole log, so it is folded in at this many pages.
 */
const logPagesMax = 64;

export interface Run {
  /** For the command's environment. */
  variables: Record<string, string>;
  /** Never throws. */
  drain(end: End): Promise<void>;
}

interface Plan {
  handlers: HandlerConfig[];
  endpoints: Endpoint[];
  deadlineMs: number;
  skip: AbortSignal;
  warn(message: string): void;
}

interface Started {
  variables: Record<string, string>;
  finish(ending: Ending, pid: number | undefined): Promise<unknown>;
}

function endingOf(end: End): Ending {
  if ("exitCode" in end) return { cause: "exit", ...end, error: end.exitCode ? String(end.exitCode) : undefined };
  const signal = signalName(end.killedBy);
  return { cause: "exit", exitCode: 128 + end.killedBy, signal, error: signal };
}

/** With no store there are no turns to know of, but the handlers still get their two events. */
function withoutStore({ handlers, deadlineMs, skip, warn }: Plan): Started {
  return {
    variables: {},
    async finish(ending, pid) {
      const instance = { cwd: currentFolder(), owner: pid?.toString() };
      const events = [sessionIdle, instanceDisposed].map((type) => handlerEvent(type, instance, ending));
      return (await dispatcherFor(handlers, events, { warn, echo: true })).shutdown({
        events,
        deadlineMs,
        signal: skip,
      });
    },
  };
}

function withStore(db: Database, plan: Plan, child: Child): Started {
  const { endpoints, warn } = plan;
  db.exec(`PRAGMA wal_autocheckpoint = ${logPagesMax}`);
  const delivery = new Delivery(db, { ...plan, errand: "wrap" });
  const receiver = endpoints.length > 0 ? startReceiver(delivery.forwarder, endpoints, warn) : undefined;
  buryDead(db);
  startRun(db, me(), readTracing());
  const wake = () => delivery.wake();
  process.on("SIGURG", wake);
  const begin = () => {
    const command = identify(child.pid ?? 0);
    try {
      if (command) noteCommand(db, me(), formatIdentity(command));
    } catch (error) {
      warn(errorMessage(error));
    }
    wake();
  };
  const timers = [setTimeout(begin), setInterval(wake, lookMs)];
  return {
    variables: { ...(receiver && redirect(endpoints, receiver.url)), [wrapperVariable]: me() },
    async finish(ending, pid) {
      process.off("SIGURG", wake);
      for (const timer of timers) clearTimeout(timer);
      try {
        adoptAbandoned(db, me());
        const ledger = new Ledger(db, { events: plan.handlers.length > 0 ? me() : undefined, spans: me() });
        // If a power cut undoes this, the next drain finds a dead wrapper and ends the run.
        db.write(() => endRun(ledger, me(), ending, pid), { synced: false });
      } catch (error) {
        warn(`the end was not recorded: ${errorMessage(error)}`);
        return withoutStore(plan).finish(ending, pid);
      }
      const { problem } = await delivery.finish({ echo: true, received: receiver?.quiet });
      receiver?.stop();
      const waiting = backlog(db, "unheld");
      if (receiver && waiting.requests > 0) warn(describeBacklog(waiting, problem));
    },
  };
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
  const warnings = new Warnings({ held: true });
  const plan = { handlers, endpoints, deadlineMs, skip: skip.signal, warn: warnings.add };
  let started: Started;
  try {
    started = withStore(await openPrivateStore(), plan, child);
  } catch (error) {
    await log.warn(
      `cannot use the state folder, so there are no turns or spool, and the command exports directly: ${errorMessage(error)}`,
      "set BELAY_HOME to a folder that you can write",
    );
    started = withoutStore(plan);
  }
  return {
    variables: started.variables,
    async drain(end) {
      warnings.release();
      child.onLateInterrupt = () => (child.interrupts > 1 ? skip.abort() : log.info(stillDraining));
      await started.finish(endingOf(end), child.pid).catch((error) => warnings.add(errorMessage(error)));
      await warnings.written();
    },
  };
}
