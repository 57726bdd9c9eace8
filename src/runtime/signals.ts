import { native } from "./libc.ts";

const sigaction = native("sigaction", ["i32", "buffer", "buffer"]);

export const signalNumbers = { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 } as const;

export type EndingSignal = keyof typeof signalNumbers;

/** `SIG_IGN`, in the first field of a `struct sigaction`. */
const ignore = 1n;

let underNohup: boolean | undefined;

/** The signals to end on. SIGHUP is left out, and stays harmless, if this process was started ignoring it. */
export function endingSignals(): EndingSignal[] {
  if (underNohup === undefined) {
    const action = new BigUint64Array(32);
    sigaction(signalNumbers.SIGHUP, null, new Uint8Array(action.buffer));
    underNohup = action[0] === ignore;
    // Listening for any signal makes Deno stop ignoring this one.
    if (underNohup) process.on("SIGHUP", () => {});
  }
  return underNohup ? ["SIGINT", "SIGTERM"] : ["SIGHUP", "SIGINT", "SIGTERM"];
}
