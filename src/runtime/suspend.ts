/** Ctrl-Z, for a process that often holds a lock which others need. */
import { inThread } from "#runtime/thread";
import { isMac } from "./libc.ts";
import { handlerOf, handlers, suffer } from "./signal-actions.ts";
import { endingSignals } from "./signals.ts";

const sigtstp = isMac ? 18 : 20;

/** Until it is disposed of, Ctrl-Z takes effect between turns of the event loop, and so never inside a transaction. */
export function suspendBetweenTurns(): Disposable | undefined {
  if (inThread || handlerOf(sigtstp) === handlers.ignore || process.listenerCount("SIGTSTP") > 0) return undefined;
  // Keeps nohup in force on Deno.
  endingSignals();
  const suspend = () => suffer(sigtstp);
  process.on("SIGTSTP", suspend);
  return { [Symbol.dispose]: () => void process.off("SIGTSTP", suspend) };
}
