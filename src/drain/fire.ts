import { env } from "../env.ts";
import { errorMessage } from "../errors.ts";
import type { Report } from "./events/record.ts";
import { mayHaveEndpoint, mayHaveHandlers, wrapperVariable } from "./wanted.ts";

export function isDraining(): boolean {
  return Boolean(env(wrapperVariable)) || mayHaveEndpoint() || mayHaveHandlers();
}

/**
 * Fires an event from a host's hook. It is stored here and delivered by another process, unless `wait` is set.
 * Never throws.
 */
export async function fireEvent(report: Report, { wait = false } = {}): Promise<void> {
  if (!isDraining()) return;
  try {
    await (await import("./emit.ts")).emit(report, { wait });
  } catch (error) {
    await (await import("../log.ts")).log.warn(`${report.type} was not recorded: ${errorMessage(error)}`);
  }
}
