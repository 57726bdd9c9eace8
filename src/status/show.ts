/** Prints `status`, once or for as long as it is followed. */
import { env } from "../env.ts";
import type { Hub } from "../hub/hub.ts";
import { Output } from "../runtime/output.ts";
import { printTo } from "../runtime/print.ts";
import { isTerminal } from "../runtime/stdio.ts";
import { jsonLine } from "../text/escape.ts";
import { urgency } from "./attention.ts";
import { statusOf } from "./fields.ts";
import { findTeammate } from "./find.ts";
import { changes, unannouncedMs } from "./follow.ts";
import { agentLine, agentScreen, type Screen, summary, teamScreen } from "./screen.ts";
import { lookAtTeam, type Teammate } from "./team.ts";

export interface Showing {
  name: string | undefined;
  json: boolean;
  line: boolean;
}

const usualColumns = 80;

/** A status bar has room for this many names. */
const lineNamesMax = 2;

function screenNow(): Screen {
  const terminal = isTerminal(1);
  const columns = (terminal && process.stdout.columns) || usualColumns;
  return { columns, colour: terminal && !env("NO_COLOR") && env("TERM") !== "dumb" };
}

/** The named member, or else every agent, those in trouble first. */
function chosen(team: Teammate[], { name }: Showing): Teammate[] {
  if (name !== undefined) return [findTeammate(team, name)];
  return team.filter(({ state }) => state !== null).sort((a, b) => urgency(a) - urgency(b));
}

const asJson = (agent: Teammate) => jsonLine(statusOf(agent));

function whole(team: Teammate[], showing: Showing): string[] {
  if (showing.json) return chosen(team, showing).map(asJson);
  const agent = showing.name === undefined ? undefined : findTeammate(team, showing.name);
  if (showing.line) return [agent ? agentLine(agent) : summary(team, lineNamesMax)];
  return (agent ? agentScreen(agent, screenNow()) : teamScreen(team, screenNow())).split("\n");
}

/** The lines that stand for what is followed, and that are printed again when they change. They hold no ages. */
function news(team: Teammate[], showing: Showing): string[] {
  return showing.json || showing.line ? whole(team, showing) : chosen(team, showing).map(agentLine);
}

const print = (lines: string[]) => printTo(1, lines.map((line) => `${line}\n`).join(""));

/** Draws over the last screen. What does not fit is left out, so that those who need a person stay in sight. */
function redraw(lines: string[]): void {
  const rows = Math.max(2, (process.stdout.rows || lines.length + 1) - 1);
  const shown =
    lines.length > rows ? [...lines.slice(0, rows - 1), `  … ${lines.length - rows + 1} more lines`] : lines;
  printTo(1, `\x1b[H${shown.map((line) => `\x1b[2K${line}\n`).join("")}\x1b[J`);
}

export async function showStatus(hub: Hub, showing: Showing): Promise<void> {
  print(whole(await lookAtTeam(hub), showing));
}

export async function followStatus(hub: Hub, showing: Showing): Promise<void> {
  const inPlace = isTerminal(1) && env("TERM") !== "dumb" && !showing.json && !showing.line;
  const output = new Output();
  let last: Set<string> | undefined;
  for await (const _ of changes(hub, { everyMs: unannouncedMs })) {
    if (output.gone()) return;
    const team = await lookAtTeam(hub);
    if (inPlace) redraw(whole(team, showing));
    else {
      const lines = news(team, showing);
      print(last ? lines.filter((line) => !last?.has(line)) : whole(team, showing));
      last = new Set(lines);
    }
  }
}
