/** The open request behind a need. */
import { type Hooked, readAgent } from "../../agents/record.ts";
import type { Observed } from "../../agents/reduce.ts";
import type { DecisionProfile } from "../../hosts/decision-profile.ts";
import { detailCharactersMax } from "../../hosts/hook-format.ts";
import { hosts } from "../../hosts/hosts.ts";
import type { Database } from "../../store/database.ts";
import { requestKey } from "../causes.ts";
import type { StoredNeed } from "../store.ts";

export interface Request {
  agent: Hooked;
  call: Observed["calls"][number] & { askedAt: number };
  way: DecisionProfile;
}

/** The need's own request, never a later one. A string says why there is none that Belay could answer. */
export async function requestOf(db: Database, need: StoredNeed): Promise<Request | string> {
  if (need.closedAt !== null) return "it is no longer open";
  if (need.kind !== "approval") return "it is no request for approval";
  const agent = readAgent(db, need.name ?? "");
  const call = agent?.observed.calls.find(({ askedAt }) => askedAt !== undefined && requestKey(askedAt) === need.cause);
  if (!agent?.session || !call) return "no hook has said what it is about";
  if ((need.detail?.length ?? 0) > detailCharactersMax) return "it is too long to be shown whole";
  const way = await hosts[agent.session.host].decisions?.();
  return way ? ({ agent, call, way } as Request) : `${agent.host} takes an answer only in its terminal`;
}

export function otherRequests({ agent, call }: Request): Observed["calls"] {
  const { calls, approvals } = agent.observed;
  return [
    ...calls.filter(({ askedAt }) => askedAt !== undefined && askedAt !== call.askedAt),
    ...approvals.map(() => ({})),
  ];
}

/** When one of the two is answered, nothing says which. */
export function hasLookAlike(request: Request): boolean {
  const { call, way } = request;
  if (way.by === "hook" && way.namesCalls) return false;
  return otherRequests(request).some(({ tool, input }) => tool === call.tool && input === call.input);
}
