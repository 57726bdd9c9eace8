/** Which agents cannot go on without a person, and where that person should go. */
import { quote } from "shlex";
import { env } from "../env.ts";
import { orUndefined } from "../errors.ts";
import type { AgentState } from "../hub/hub.ts";
import { homeDir } from "../paths.ts";
import { isInside } from "../project/repository.ts";
import { realPath } from "../runtime/files.ts";
import { plural } from "../text/table.ts";
import type { Teammate } from "./team.ts";

export interface Trouble {
  /** Its state, or that it is in a loop. */
  cause: string;
  what: string;
  next: string;
}

/** Most urgent first. Each has what to say when the agent gives no reason. */
const troubles: Partial<Record<AgentState, string>> = {
  waiting: "for an answer",
  failed: "its last turn ended in an error",
  stuck: "its screen has stopped changing",
  dead: "its process has gone",
  limited: "at a usage limit",
};

export function urgency({ state }: Teammate): number {
  const index = Object.keys(troubles).indexOf(state ?? "");
  return index < 0 ? Object.keys(troubles).length : index;
}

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

export function whereToGo({ name, state, place, remote, machine }: Teammate): string {
  const { socket, pane, dir } = place;
  const where = remote ? ` on ${machine}` : dir ? ` in ${shortPath(dir)}` : "";
  if (state === "dead") return pane ? `belay pane restart ${name}` : `start it again${where}`;
  return pane ? toPane(socket, pane) : `go to its terminal${where}`;
}

export function troubleOf(agent: Teammate): Trouble | undefined {
  const { name, state, reason, unread, waking, restarting } = agent;
  if (!state || state === "ended" || restarting) return undefined;
  const what = troubles[state];
  if (what) return { cause: state, what: reason ?? what, next: whereToGo(agent) };
  if (waking === unread) return undefined;
  return {
    cause: "in a loop",
    what: `${plural(unread - waking, "message")} held back as a loop`,
    next: `belay send ${name} "go on"`,
  };
}
