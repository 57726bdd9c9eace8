/** Answers with one key in the agent's pane, and only when it is sure what that key will answer. */
import type { Answer, ByKeys } from "../../hosts/decision-profile.ts";
import { hosts } from "../../hosts/hosts.ts";
import { personAt } from "../../pane/evidence.ts";
import { press } from "../../pane/tmux/control.ts";
import { screensOf } from "../../pane/tmux/screens.ts";
import { isSuspended } from "../../process/identity.ts";
import { wallMs } from "../../time.ts";
import { otherRequests, type Request } from "./request.ts";

const squeezed = (text: string) => text.replace(/\s+/g, " ").trim();

/** Whether these lines are all of the command and nothing else, wherever the screen has broken it. */
export function spells(lines: string[], command: string): boolean {
  let rest = squeezed(command);
  for (const line of lines.map(squeezed)) {
    if (!rest.startsWith(line)) return false;
    rest = rest.slice(line.length).trimStart();
  }
  return rest === "";
}

/** Undefined if the agent has no pane, or not its screen. */
async function look({ agent, call }: Request, way: ByKeys) {
  const [seen] = await screensOf([agent]).catch(() => []);
  if (!seen) return undefined;
  const { pane, process } = seen;
  const { screen } = hosts[agent.session.host];
  const { state } = screen.read(pane.lines);
  const command = state === "waiting" ? way.commandIn(pane.lines) : undefined;
  const showsIt = command !== undefined && spells(command, call.detail ?? call.input ?? "");
  return {
    pane,
    // Where the title never says so, only a screen that is understood can show that it has gone on.
    asks: screen.ownStatus
      ? screen.ownStatus({ title: pane.title, processes: [process] }).state === "waiting"
      : state === "waiting" || state === "unknown",
    showsAnother: command !== undefined && !showsIt,
    showsIt,
  };
}

export async function obstacleToKey(request: Request, way: ByKeys): Promise<string | undefined> {
  if (otherRequests(request).length > 0) return "it has several requests open, and a key could answer another";
  if (isSuspended(request.agent.process)) return "it is suspended";
  const seen = await look(request, way);
  if (!seen) return "it is not in a tmux pane of its own";
  if (!seen.asks) return "its title does not say that action is required";
  return seen.showsIt ? personAt(seen.pane, wallMs(), 0) : "its screen does not show the whole command";
}

export function pressKey({ agent }: Request, { keys }: ByKeys, answer: Answer): Promise<void> {
  return press(agent.pane as string, keys[answer], agent.socket as string);
}

/** Whether the host has gone on from the request, with no key from a person that could have done it. */
export async function tookKey(request: Request, way: ByKeys): Promise<boolean> {
  const seen = await look(request, way);
  // A screen that is being redrawn shows nothing, so the title or the next dialog must say so too.
  const isOver = seen && !seen.showsIt && (!seen.asks || seen.showsAnother);
  return isOver === true && !personAt(seen.pane, wallMs(), 0);
}
