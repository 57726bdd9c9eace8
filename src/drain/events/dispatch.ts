import type { HandlerConfig } from "../../config/drain.ts";
import { Drain, type Failure } from "../library/drain.ts";
import { echoToStderr } from "./echo.ts";
import type { HandlerEvent } from "./session.ts";

export interface DispatchOptions {
  warn(message: string): void;
  /** Whether handlers may print. They may not while a full-screen program has the terminal. */
  echo: boolean;
}

/** A dispatcher whose handlers are the configured commands that listen for any of `events`. */
export async function dispatcherFor(
  handlers: HandlerConfig[],
  events: HandlerEvent[],
  { warn, echo }: DispatchOptions,
): Promise<Drain> {
  const log = ({ during, message, timedOut }: Failure) => {
    if (events.some(({ type }) => type === during)) warn(`handler ${message}`);
    // A flush that runs out of time is told as what it leaves in the spool.
    else if (!timedOut) warn(message);
  };
  const drain = new Drain({ log });
  const wanted = handlers.filter(({ on }) => events.some(({ type }) => on.includes(type) || on.includes("*")));
  if (wanted.length === 0) return drain;
  const { runHandler } = await import("./handler.ts");
  for (const handler of wanted) {
    drain.on(handler.on, handler.name, (event, stop) =>
      runHandler(handler, event as HandlerEvent, stop, echo ? echoToStderr : undefined),
    );
  }
  return drain;
}
