/** What `approve` and `deny` share. */
import { requireOperator } from "../agents/operator.ts";
import { TimeoutError } from "../errors.ts";
import { hosts } from "../hosts/hosts.ts";
import type { HostName } from "../hosts/profile.ts";
import { log } from "../log.ts";
import type { GivenAnswer } from "../needs/approvals/decide.ts";
import type { Need } from "../needs/list.ts";
import { nextStep } from "../status/attention.ts";
import { approve, deny } from "../status/operations.ts";
import { withHub } from "./with-hub.ts";

export const formatAnswered = ({ id, name, decision }: Need) =>
  `applied: ${decision?.answer === "approve" ? "approved" : "denied"} ${id} for ${name}`;

/** Gives the need once the host has applied the answer. */
export async function answerRequest(id: string, { answer, reason }: Omit<GivenAnswer, "by">): Promise<Need> {
  requireOperator(`${answer} a request`);
  const need = await withHub((hub) =>
    answer === "approve" ? hub.call(approve, { id }) : hub.call(deny, { id, reason }),
  );
  if (need.decision?.outcome !== "applied") {
    const hint = `it is not sent again. To see for yourself: ${nextStep(need)}`;
    throw new TimeoutError(`not confirmed: ${need.name} has shown no sign of taking the answer to ${need.id}`, {
      hint,
    });
  }
  if (reason && (await hosts[need.host as HostName]?.decisions?.())?.by === "keys")
    await log.warn(`${need.host} takes no reason, so it is only recorded`, `to tell it: belay send ${need.name} TEXT`);
  return need;
}
