import { neverWaitForReaders } from "./print.ts";
import { handlerOf, handlers } from "./signal-actions.ts";

export const signalNumbers = { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 } as const;

export type EndingSignal = keyof typeof signalNumbers;

let underNohup: boolean | undefined;

/** The signals to end on. SIGHUP is left out, and stays harmless, if this process was started ignoring it. */
export function endingSignals(): EndingSignal[] {
  // A listener cannot run while a write blocks.
  neverWaitForReaders();
  if (underNohup === undefined) {
    underNohup = handlerOf(signalNumbers.SIGHUP) === handlers.ignore;
    // Listening for any signal makes Deno stop ignoring this one.
    if (underNohup) process.on("SIGHUP", () => {});
  }
  return underNohup ? ["SIGINT", "SIGTERM"] : ["SIGHUP", "SIGINT", "SIGTERM"];
}
