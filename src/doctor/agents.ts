/** Agents that get no mail until a person acts. Notes, since that person may know, and the mail waits. */
import type { Member } from "../hub/hub.ts";
import { sameName } from "../hub/names.ts";
import { loadRecords, type PaneRecord } from "../pane/record.ts";
import { howToAnswer } from "../pane/results.ts";
import { liveness } from "../process/identity.ts";
import { looking } from "../store/existing.ts";
import { ago } from "../time.ts";
import { note, type Verdict } from "./finding.ts";

/** Checks are minutes apart, and the agent's hooks know sooner that it has gone on. */
function hasGoneOn({ tenant, checkedAt }: PaneRecord, members: Member[]): boolean {
  const activity = members.find(({ name }) => sameName(name, tenant?.name ?? ""))?.activity;
  return !!activity && activity.state !== "waiting" && Date.parse(activity.since) > checkedAt;
}

export async function checkAgents(members: Member[]): Promise<Verdict[]> {
  const dead = members
    .filter(({ activity, remote }) => activity?.state === "dead" && !remote)
    .map(({ name }) =>
      note(
        `${name} has died, and its mail waits`,
        `start it again, as belay pane does in tmux, or if it is gone for good: belay hub remove ${name} --force`,
      ),
    );
  const records = await looking(async (db) => (db ? loadRecords(db) : []));
  const waiting = records
    .filter(({ status, tenant }) => status === "WAITING" && tenant && liveness(tenant.processes[0]) === "alive")
    .filter((record) => !hasGoneOn(record, members))
    .map(({ tenant, target, checkedAt }) =>
      note(`${tenant?.name ?? target} was waiting for a person ${ago(checkedAt)}`, howToAnswer(target)),
    );
  return [...dead, ...waiting];
}
