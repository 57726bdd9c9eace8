/** What handlers print, on its way to stderr. It waits apart from Belay's own warnings, which must not queue behind it. */
import { orUndefined } from "../../errors.ts";
import { Backlog, printUntil } from "../../runtime/print.ts";

const printed = new Backlog(2);

/** Output that trails a killed handler would take the room that the last warnings need. */
let finished = false;

/** The terminal may be gone, and the handler must still finish. */
export function echoToStderr(text: string): void {
  if (!finished) orUndefined(() => printed.add(text));
}

/** Gives slow readers what is left of the deadline, and no more. */
export async function finishEcho(end: number, skip: AbortSignal | undefined, warn: (message: string) => void) {
  printUntil(end, skip);
  await printed.finish(end, skip);
  finished = true;
  if (printed.dropped === 0) return;
  warn(`standard error was read too slowly, so ${printed.dropped} bytes that handlers printed were dropped`);
}
