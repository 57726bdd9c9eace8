/** When the people should hear of an agent's state. */
import { loadConfig } from "../../config/load.ts";
import type { AgentState, Hub } from "../../hub/hub.ts";
import type { Agent } from "../record.ts";

/** Its person may be right there to approve, and a host's last hook can come after its exit. */
const delayMs: Partial<Record<AgentState, number>> = { waiting: 30_000, limited: 0, failed: 0, dead: 1000 };

/** Undefined if there is nothing to tell. A one-off run is its caller's concern. */
export function alertAt({ state, since, told, wanted }: Agent): number | undefined {
  const delay = delayMs[state];
  return told || wanted !== "running" || delay === undefined ? undefined : since + delay;
}

/** For an agent that no watchdog checks. */
export async function alert(hub: Hub | undefined, { name, host, state, reason, pane }: Agent): Promise<void> {
  const { tellPeople } = await import("../../pane/act/tell.ts");
  // Anyone who can read the mail reads this too.
  const why = state === "waiting" ? "it needs a person" : reason;
  const status = state.toUpperCase();
  const text = `${status}: ${name} (${host})${pane ? ` in ${pane}` : ""}: ${why}`;
  await tellPeople({ hub, config: await loadConfig(), clients: [] }, { text, status, pane: pane ?? "", name });
}
