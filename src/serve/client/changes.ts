import { createParser } from "eventsource-parser";
import { pause } from "../../time.ts";
import { backOffMs } from "./retry.ts";
import type { Wire } from "./wire.ts";

/** Calls `listener` for each event of `/v1/changes`, across the server's absences, until `signal` aborts. */
export async function followChanges(wire: Wire, listener: () => void, signal: AbortSignal): Promise<void> {
  for (let failures = 0; !signal.aborted; await pause(backOffMs(failures++), signal)) {
    try {
      const parser = createParser({ onEvent: listener });
      const decoder = new TextDecoder();
      for await (const chunk of await wire.stream({ path: "changes", signal })) {
        failures = 0;
        parser.feed(decoder.decode(chunk, { stream: true }));
      }
    } catch {
      // The listener's own requests meet the same failure, and can report it.
    }
  }
}
