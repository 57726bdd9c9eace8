/** How a need is put to a person, and where that person should go. */

import { quote } from "shlex";
import { env } from "../env.ts";
import { orUndefined } from "../errors.ts";
import { sameName } from "../hub/names.ts";
import { isGone } from "../hub/states.ts";
import type { Need } from "../needs/list.ts";
import type { Outage } from "../pane/outage.ts";
import { homeDir } from "../paths.ts";
import { isInside } from "../project/repository.ts";
import { realPath } from "../runtime/files.ts";
import { projectOf } from "../setup/settings.ts";
import { oneLine, safeLines } from "../text/escape.ts";
import { showReset } from "../text/reset.ts";
import { ago, wallMs } from "../time.ts";
import type { Place, Teammate } from "./teammate.ts";

export function shortPath(dir: string): string {
  const home = orUndefined(homeDir);
  return home && home !== "/" && isInside(dir, home) ? `~${dir.slice(home.length)}` : dir;
}

/** The shortest command that shows the pane from this terminal. */
function toPane(socket: string | null, pane: string): string {
  const inside = env("TMUX")?.split(",")[0];
  if (inside && inside === socket) return `tmux switch-client -t ${quote(pane)}`;
  const usual = inside ?? `${realPath(env("TMUX_TMPDIR") ?? "/tmp")}/tmux-${process.getuid?.()}/default`;
  return `tmux ${socket && socket !== usual ? `-S ${quote(socket)} ` : ""}attach -t ${quote(pane)}`;
}

export function whereToGo({ socket, pane, dir }: Omit<Place, "session">): string {
  return pane ? toPane(socket, pane) : `go to its terminal${dir ? ` in ${shortPath(dir)}` : ""}`;
}

/** A command where there is one, to be copied. An answer is offered only beside the whole of what it answers. */
export function nextStep({ id, kind, name, machine, where, answerable }: Need, { shownWhole = false } = {}): string {
  if (answerable) return shownWhole ? `belay approve ${id}, or belay deny ${id}` : "belay needs";
  if (kind === "stalled") return name ? `belay status ${name}` : "belay status";
  const place = machine ? ` on ${machine}` : where?.dir ? ` in ${shortPath(where.dir)}` : "";
  if (kind !== "dead") return where ? whereToGo(where) : `go to its terminal${place}`;
  const restart = where?.pane && name ? `belay pane restart ${name}` : `start it again${place}`;
  return where ? `${restart}, or belay needs dismiss ${id}` : restart;
}

/** The state that a need of this kind leaves its agent in. */
export const stateFor = ({ kind }: Need) => (kind === "approval" || kind === "question" ? "waiting" : kind);

export const isInLoop = ({ state, unread, waking }: Teammate) => !isGone(state) && waking < unread;

export const outOfLoop = ({ name }: Teammate) => `belay send ${name} "go on"`;

export const whatIsDown = ({ project, names }: Outage) =>
  `the team of ${shortPath(project)} is down, and was not taken down: ${names.join(", ")}`;

export function howToBringUp({ project }: Outage): string {
  const isHere = orUndefined(() => projectOf(process.cwd()).root) === project;
  return `${isHere ? "" : `cd ${quote(project)} && `}belay up`;
}

export const whoseNeed = ({ name, host }: Need) => name ?? (host ? `(${host})` : "the team");

/** Local time, with the date unless it is within a day. */
export function shortTime(at: number): string {
  const [time, day] = [new Date(at).toTimeString().slice(0, 5), new Date(at).toDateString().slice(4, 10)];
  return Math.abs(at - wallMs()) < 86_400_000 ? time : `${day}, ${time}`;
}

export function whatFor({ kind, tool, detail, reason }: Need): string {
  if (tool) return `${tool}${detail ? `: ${detail}` : ""}`;
  if (kind !== "limited" || !detail) return detail ?? reason;
  return showReset(detail, shortTime);
}

export const needsOf = (needs: Need[], { name }: Teammate) => needs.filter((need) => sameName(need.name, name));

/** Nothing is cut short, since a person must see all that they approve. */
export function formatNeeds(needs: Need[]): string {
  const blocks = needs.map((need) => {
    const { id, kind, machine, where, since, closedAt, decision } = need;
    const place = [where?.pane, where?.dir && shortPath(where.dir), machine && `on ${machine}`].filter(Boolean);
    const how = decision ? `${decision.answer === "approve" ? "approved" : "denied"} by ${decision.by}` : "closed";
    const head = [id, kind, whoseNeed(need), ago(Date.parse(since)), ...place].join("  ");
    const last = closedAt ? `${how} ${ago(Date.parse(closedAt))}` : `→ ${nextStep(need, { shownWhole: true })}`;
    // The bar keeps an agent's lines from passing for Belay's.
    const what = safeLines(whatFor(need)).split("\n");
    return [oneLine(head), ...what.map((line) => `  │ ${line}`), `  ${oneLine(last)}`].join("\n");
  });
  return blocks.join("\n\n") || "Nothing needs you.";
}
