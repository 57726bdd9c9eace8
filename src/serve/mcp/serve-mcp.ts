import { errorMessage, exitCodes } from "../../errors.ts";
import { log } from "../../log.ts";
import { pause } from "../../time.ts";
import { Stop, signalExitCode } from "../../watch/stop.ts";
import { createServer } from "./server.ts";
import { Session } from "./session.ts";
import { TrackedTransport } from "./transport.ts";

/** After a signal, calls under way get this long: a hub that cannot be reached must not keep the process. */
const finishMs = 1_500;

function aborted(signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => signal.addEventListener("abort", resolve));
}

/** Serves MCP on the standard streams until the host goes. Gives the exit code. */
export async function serveMcp(as: string | undefined): Promise<number> {
  const transport = new TrackedTransport();
  const session = new Session(as);
  using stop = new Stop({ put: async () => 0, gone: () => transport.gone() });
  const stopped = aborted(stop.signal).then(() => transport.giveUp());
  const ending = new AbortController();
  const { server, finished } = createServer(session, transport, ending.signal);
  const inputEnded = new Promise<"ended" | "broken">((resolve) => {
    process.stdin.once("end", () => resolve("ended")).once("error", () => resolve("broken"));
    // The SDK closes by itself on a request that is too long to hold.
    server.onclose = () => resolve("broken");
  });

  // Registering at once lets colleagues write before the first call. If it fails, that call tries again.
  const registered = session.me().catch((error) => log.warn(`not registered yet: ${errorMessage(error)}`));
  await server.connect(transport);
  const end = await Promise.race([inputEnded, stopped]);

  ending.abort();
  const closed = Promise.all([registered, finished()]).then(() => session.close());
  await Promise.race([closed, stopped.then(() => pause(finishMs))]);
  return signalExitCode(stop.reason) ?? (end === "broken" ? exitCodes.failed : exitCodes.done);
}
