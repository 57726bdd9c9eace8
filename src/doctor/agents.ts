import { howToBringUp, isInLoop, nextStep, outOfLoop, stateFor, whatIsDown, whoseNeed } from "../status/attention.ts";
import { attentionTo } from "../status/needs.ts";
import type { Teammate } from "../status/teammate.ts";
import { plural } from "../text/table.ts";
import { note, type Verdict } from "./finding.ts";

/** Agents that get no mail until a person acts. Notes, since that person may know, and the mail waits. */
export async function checkAgents(team: Teammate[]): Promise<Verdict[]> {
  const attention = await attentionTo(team);
  const down = (attention.outages ?? []).map((outage) => note(whatIsDown(outage), howToBringUp(outage)));
  const needs = attention.needs.filter(({ machine }) => machine === null);
  const needy = needs.map((need) => {
    const { name, kind, reason } = need;
    if (kind !== "dead" || !name)
      return note(
        `${whoseNeed(need)} ${kind === "failed" ? "has" : "is"} ${stateFor(need)}: ${reason}`,
        nextStep(need),
      );
    const fix = `${nextStep(need)}, or if it is gone for good: belay hub remove ${name} --force`;
    return note(`${name} has died, and its mail waits`, fix);
  });
  const looping = team.filter((agent) => agent.state && !agent.remote && isInLoop(agent));
  const held = ({ unread, waking }: Teammate) => `${plural(unread - waking, "message")} held back as a loop`;
  return [...down, ...needy, ...looping.map((it) => note(`${it.name} is in a loop: ${held(it)}`, outOfLoop(it)))];
}
