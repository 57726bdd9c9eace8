import { errorHint, errorMessage } from "../errors.ts";
import { log } from "../log.ts";
import { explainFailure } from "../store/failures.ts";
import { logHookFailure } from "./log.ts";

/** Keeps a line of the log short, whatever was typed or thrown. */
const charactersMax = 500;

export async function recordFailure(thrown: unknown, host: string, event: string): Promise<void> {
  const error = explainFailure(thrown);
  const cut = (text: string) => text.slice(0, charactersMax);
  const message = cut(errorMessage(error));
  const hint = errorHint(error);
  try {
    logHookFailure({ host: cut(host), event: cut(event), message, hint });
  } catch {
    // The state folder may be the very thing that failed.
  }
  await log.error(message, hint);
}
