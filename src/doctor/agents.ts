import { troubleOf } from "../status/attention.ts";
import type { Teammate } from "../status/team.ts";
import { note, type Verdict } from "./finding.ts";

/** Agents that get no mail until a person acts. Notes, since that person may know, and the mail waits. */
export function checkAgents(team: Teammate[]): Verdict[] {
  return team.flatMap((agent) => {
    const { name, state, remote } = agent;
    const trouble = troubleOf(agent);
    if (!trouble || remote) return [];
    if (state !== "dead") return note(`${name} is ${trouble.cause}: ${trouble.what}`, trouble.next);
    const fix = `${trouble.next}, or if it is gone for good: belay hub remove ${name} --force`;
    return note(`${name} has died, and its mail waits`, fix);
  });
}
