import { BelayError, errorHint, errorMessage } from "../../errors.ts";
import { native } from "../../runtime/libc.ts";
import { finishPrinting } from "../../runtime/print.ts";
import { suffer } from "../../runtime/signal-actions.ts";
import { mayHaveEndpoint, mayHaveHandlers } from "../wanted.ts";
import { Child, type End } from "./child.ts";
import { inForeground, passedOn } from "./signals.ts";

const exitAtOnce = native("_exit", ["i32"]);

function exitAs(end: End): never {
  // A shell leaves its loop or script at Ctrl-C only if the command died of it. `$?` is 130 either way.
  if ("killedBy" in end && end.killedBy === passedOn.SIGINT && inForeground()) suffer(end.killedBy);
  // Bun's own exit would put back the terminal's modes, and so undo a wrapped `stty`.
  return exitAtOnce("killedBy" in end ? 128 + end.killedBy : end.exitCode) as never;
}

/** Runs a command, drains at its end, and exits as it did. */
export async function wrap(command: string[], deadlineMs: number): Promise<never> {
  const child = new Child();
  const run =
    mayHaveEndpoint() || mayHaveHandlers()
      ? await (await import("./wrapper.ts")).prepareRun(child, deadlineMs)
      : undefined;
  let end: End;
  try {
    end = await child.run(command, run?.variables ?? {});
  } catch (error) {
    await (await import("../../log.ts")).log.error(errorMessage(error), errorHint(error));
    end = { exitCode: error instanceof BelayError ? error.exitCode : 126 };
  }
  await run?.drain(end);
  await finishPrinting();
  return exitAs(end);
}
