/** What each member is doing, and what waits on a person. Pure. */
import type { Member } from "../../hub/hub.ts";
import { oneLine } from "../../text/escape.ts";
import { plural } from "../../text/table.ts";
import type { Colleague, Need, Status } from "./shapes.ts";

/** A listener takes mail at once, and a relaunch takes seconds. Mail older than this has nobody coming for it. */
export const unheardMs = 60_000;

/** A reason is a line from a hook or a screen, and a sandbox can store one of any length. */
const reasonCharactersMax = 200;

/** In order of urgency. */
const labels: Record<Status, string> = {
  waiting: "waiting for approval",
  failed: "failed",
  stuck: "stuck",
  dead: "crashed",
  limited: "at a usage limit",
  unreachable: "not listening",
  unknown: "unknown",
  working: "working",
  idle: "idle",
  listening: "listening",
  ended: "ended",
  person: "person",
};
const urgency = Object.keys(labels);

function statusOf({ human, state: said, listening }: Member): Status {
  if (human) return "person";
  const state = said && Object.hasOwn(labels, said) ? said : undefined;
  if (state === "ended" && !listening) return "ended";
  if (state !== undefined && state !== "idle" && state !== "ended") return state;
  if (!listening) return "unreachable";
  return state === "idle" ? "idle" : "listening";
}

/** Live agents stay in order of name, so that the list holds still while they work and rest. */
function shelf({ status }: Colleague): number {
  return ["person", "ended"].indexOf(status);
}

export function colleagues(members: Member[]): Colleague[] {
  return members
    .map((member): Colleague => {
      const status = statusOf(member);
      const reason = member.reason && oneLine(member.reason.slice(0, reasonCharactersMax));
      const { activity, ...shown } = member;
      return { ...shown, reason, status, label: labels[status] };
    })
    .sort((a, b) => shelf(a) - shelf(b));
}

function blocked({ name, status, label, reason, since }: Colleague): Need[] {
  if (urgency.indexOf(status) >= urgency.indexOf("unreachable")) return [];
  return [{ name, cause: status, what: label, detail: reason ?? "", since }];
}

function missingMail(member: Colleague, now: number): Need[] {
  const { name, status, label, listening, unread, waking, oldestUnreadAt: since } = member;
  if (unread === 0 || status === "person" || status === "ended") return [];
  if (waking < unread) {
    const detail = `${plural(unread - waking, "message")} held back; write to it to go on`;
    return [{ name, cause: "loop", what: "in a loop", detail, since }];
  }
  const unheard = status === "unreachable" || (status === "unknown" && !listening);
  if (!unheard || now - Date.parse(since ?? "") < unheardMs) return [];
  return [{ name, cause: status, what: label, detail: `${plural(unread, "message")} waiting`, since }];
}

/** Agents that cannot go on, then the viewer's own `mail`, then agents whose mail is not reaching them. */
export function needs(members: Colleague[], mail: Need[], now: number): Need[] {
  const urgentFirst = members.toSorted((a, b) => urgency.indexOf(a.status) - urgency.indexOf(b.status));
  return [...urgentFirst.flatMap(blocked), ...mail, ...members.flatMap((member) => missingMail(member, now))];
}
