/** What each member waits for, followed to the cause. */
import { sameName } from "../hub/names.ts";
import type { Owed } from "../hub/owed/owed.ts";
import { chainFrom, chainWords, waitsIn } from "../hub/owed/waits.ts";
import { wallMs } from "../time.ts";
import { shortTime } from "./attention.ts";
import type { Teammate } from "./teammate.ts";

const isInTrouble = ({ state }: Teammate) => state !== null && !["idle", "working", "unknown"].includes(state);

function until({ record }: Teammate): string | undefined {
  const at = record?.observed.limit?.resetAt;
  return at === undefined || at < wallMs() ? undefined : ` until ${shortTime(at)}`;
}

function howItIs(member: Teammate | undefined): string {
  if (!member) return "is a room where nobody has taken it";
  const { state, human, reason, restarting } = member;
  const why = reason ? `: ${reason}` : "";
  if (!state) return human ? "is a person" : "has no agent";
  if (state === "limited") return `is at a usage limit${until(member) ?? why}`;
  if (state === "waiting") return "is waiting for a person";
  if (state === "failed") return `has failed${why}`;
  if (state === "dead" && restarting) return "is being restarted";
  if (state === "unknown") return "cannot be seen from here";
  return state === "ended" ? "has ended" : `is ${state}`;
}

export function withWaits(team: Teammate[], owed: Owed[]): Teammate[] {
  const waits = waitsIn(owed);
  const members = new Map(team.map((member) => [member.name.toLowerCase(), member]));
  const find = (name: string) => members.get(name.toLowerCase());
  return team.map((member) => {
    const waitsFor = chainFrom(member.name, waits, (name) => {
      const other = find(name);
      return other !== undefined && isInTrouble(other);
    });
    const last = waitsFor.at(-1)?.name;
    if (last === undefined) return member;
    const isRing = [member, ...waitsFor.slice(0, -1)].some(({ name }) => sameName(name, last));
    const waiting = `${chainWords(member.name, waitsFor)}, ${isRing ? "in a ring" : `which ${howItIs(find(last))}`}`;
    return { ...member, waitsFor, waiting };
  });
}
