import { env } from "../env.ts";
import { BelayError, errorCode, errorMessage, exitCodes, UnknownNameError } from "../errors.ts";
import { log } from "../log.ts";
import { stateDir } from "../paths.ts";
import { explainFailure } from "../store/failures.ts";

/** Explains an error on stderr, and gives its exit code. */
export async function report(thrown: unknown): Promise<number> {
  // Whoever was reading the output has all that they wanted.
  if (errorCode(thrown) === "EPIPE") return exitCodes.done;
  const error = explainFailure(thrown);
  if (error instanceof BelayError) {
    // A sandbox or a service with another HOME opens another store, where nobody is known.
    const opened = () => `\n  The store in ${stateDir()} was opened. If your team's is another, set BELAY_HOME to it`;
    await log.error(error.message, error instanceof UnknownNameError ? error.hint + opened() : error.hint);
    return error.exitCode;
  }
  const trace = env("BELAY_DEBUG") && error instanceof Error ? error.stack : undefined;
  await log.error(errorMessage(error), trace ?? "set BELAY_DEBUG=1 to see where this came from");
  return exitCodes.failed;
}
