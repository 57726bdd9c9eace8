import { leavingMsMax } from "../agents/observe.ts";
import { BelayError, TimeoutError, UsageError } from "../errors.ts";
import type { AgentState, Hub } from "../hub/hub.ts";
import { isGone } from "../hub/states.ts";
import { liveness } from "../process/identity.ts";
import { oneLine } from "../text/escape.ts";
import { plural } from "../text/table.ts";
import { pause, wallMs } from "../time.ts";
import { findTeammate } from "./find.ts";
import { changes, unannouncedMs } from "./follow.ts";
import { lookAtTeam } from "./team.ts";
import type { Teammate } from "./teammate.ts";

/** The first look may take this long whatever the deadline, so that the error can say what it saw. */
const firstLookMsMax = 1_000;

/** `--timeout 0` asks once, and wants the answer even from a hub that is slow. */
const onlyLookMsMax = 10_000;

type Observed = Pick<Teammate, "state" | "unread" | "unseen" | "restarting" | "record">;

/** `/clear` ends one conversation a moment before the same process starts the next. */
function mayGoOn({ record }: Observed): boolean {
  if (record?.observed.end?.source !== "hook") return false;
  return wallMs() - record.since < leavingMsMax && liveness(record.process) === "alive";
}

/** Mail that an idle agent has yet to see is about to start a turn. */
const mailWaiting = ({ state, unread, unseen }: Observed) => (state === "idle" ? unread + unseen : 0);

export function judge(agent: Observed, until: AgentState[]): "there" | "not yet" | "never" {
  if (agent.state && until.includes(agent.state)) return mailWaiting(agent) > 0 ? "not yet" : "there";
  return isGone(agent.state) && !agent.restarting && !mayGoOn(agent) ? "never" : "not yet";
}

function describe(agent: Teammate): string {
  const { name, state, reason } = agent;
  if (!state) return `${name} has no agent yet`;
  const waiting = mailWaiting(agent);
  const detail = waiting > 0 ? `, with ${plural(waiting, "message")} waiting` : reason ? ` (${reason})` : "";
  return oneLine(`${name} ${state === "ended" || state === "failed" ? "has" : "is"} ${state}${detail}`);
}

function findAgents(team: Teammate[], names: string[]): Teammate[] {
  const agents = [...new Set(names.map((name) => findTeammate(team, name)))];
  const person = agents.find(({ human, state }) => human && !state);
  if (!person) return agents;
  throw new UsageError(`"${person.name}" is a person, and has no state to wait for`, {
    hint: `to wait for an answer: belay send ${person.name} TEXT --wait 10m`,
  });
}

/** Gives the agents once all of them are in one of the states at the same time. */
export async function waitFor(hub: Hub, names: string[], until: AgentState[], timeoutMs?: number): Promise<Teammate[]> {
  const over = new AbortController();
  const { signal } = over;
  const looked = Promise.withResolvers<void>();
  let late: Teammate[] | undefined;

  async function arrival(): Promise<Teammate[]> {
    for await (const _ of changes(hub, { signal, everyMs: unannouncedMs })) {
      const agents = findAgents(await lookAtTeam(hub), names);
      const lost = agents.filter((agent) => judge(agent, until) === "never");
      if (lost[0]) {
        throw new BelayError(`${lost.map(describe).join("; ")}, and will not be restarted`, {
          hint: `See: belay status ${lost[0].name}`,
        });
      }
      late = agents.filter((agent) => judge(agent, until) !== "there");
      if (late.length === 0) return agents;
      looked.resolve();
    }
    return [];
  }

  async function deadline(ms: number): Promise<never> {
    await pause(ms, signal);
    await Promise.race([looked.promise, pause(ms === 0 ? onlyLookMsMax : Math.max(0, firstLookMsMax - ms), signal)]);
    const why = late?.map(describe).join("; ") ?? "the hub has not answered";
    throw new TimeoutError(`not ${until.join(" or ")} in time: ${why}`, { hint: "See: belay status" });
  }

  try {
    return await Promise.race([arrival(), ...(timeoutMs === undefined ? [] : [deadline(timeoutMs)])]);
  } finally {
    over.abort();
  }
}
