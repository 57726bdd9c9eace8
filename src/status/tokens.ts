import { countTokens } from "../transcript/tokens.ts";
import type { Teammate } from "./teammate.ts";

/** Counting reads transcripts, so it is done only for those whose tokens will be shown. */
export async function withTokens(team: Teammate[], isShown = (_member: Teammate) => true): Promise<Teammate[]> {
  const sums = await countTokens(team.filter(isShown).flatMap(({ record }) => record?.session ?? []));
  return team.map((member) => ({ ...member, tokens: member.record?.session && sums.get(member.record.session) }));
}
