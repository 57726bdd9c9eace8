/** Prints `status`, once or for as long as it is followed. */
import { env } from "../env.ts";
import type { Hub } from "../hub/hub.ts";
import { sameName } from "../hub/names.ts";
import { Output } from "../runtime/output.ts";
import { printTo } from "../runtime/print.ts";
import { isTerminal } from "../runtime/stdio.ts";
import type { FileEntry } from "../team/files/manage.ts";
import { jsonLine } from "../text/escape.ts";
import { needsOf } from "./attention.ts";
import { statusOf } from "./fields.ts";
import { findTeammate } from "./find.ts";
import { changes, unannouncedMs } from "./follow.ts";
import { type Attention, attentionTo } from "./needs.ts";
import { agentLine, agentScreen, type Screen, summary, teamScreen } from "./screen.ts";
import { lookAtTeam } from "./team.ts";
import type { Teammate } from "./teammate.ts";
import { withTokens } from "./tokens.ts";

interface Showing {
  name: string | undefined;
  json: boolean;
  line: boolean;
}

const usualColumns = 80;

/** A status bar has room for this many names. */
const lineNamesMax = 2;

export function screenNow(): Screen {
  const terminal = isTerminal(1);
  const columns = (terminal && process.stdout.columns) || usualColumns;
  return { columns, colour: terminal && !env("NO_COLOR") && env("TERM") !== "dumb" };
}

interface View extends Attention {
  team: Teammate[];
  /** The named member's. */
  files?: FileEntry[];
}

/** An older server knows nothing of files, which is no reason to withhold the rest. */
async function filesOf(hub: Hub, name: string): Promise<FileEntry[]> {
  const listed = (await import("../team/files/manage.ts")).listFiles(hub, { name });
  return listed.then(({ files }) => files).catch(() => []);
}

async function look(hub: Hub, { name, json, line }: Showing): Promise<View> {
  const hasTokens = (member: Teammate) => (name === undefined ? json : sameName(member.name, name) && (json || !line));
  const team = await withTokens(await lookAtTeam(hub), hasTokens);
  const whose = name === undefined || (line && !json) ? undefined : findTeammate(team, name).name;
  const files = whose === undefined ? undefined : await filesOf(hub, whose);
  return { team, files, ...(await attentionTo(team)) };
}

/** The named member, or else every agent, those with a need first. */
function chosen({ team, needs }: View, { name }: Showing): Teammate[] {
  if (name !== undefined) return [findTeammate(team, name)];
  const agents = team.filter(({ state }) => state !== null);
  const needy = needs.flatMap((need) => agents.filter((agent) => sameName(agent.name, need.name)));
  return [...new Set([...needy, ...agents])];
}

function whole(view: View, showing: Showing): string[] {
  const { team, needs, files } = view;
  if (showing.json)
    return chosen(view, showing).map((agent) => jsonLine({ ...statusOf(agent), needs: needsOf(needs, agent), files }));
  const agent = showing.name === undefined ? undefined : findTeammate(team, showing.name);
  if (showing.line) return [agent ? agentLine(agent) : summary(team, view, lineNamesMax)];
  return (agent ? agentScreen(agent, view, screenNow(), files) : teamScreen(team, view, screenNow())).split("\n");
}

/** The lines that stand for what is followed, and that are printed again when they change. They hold no ages. */
function news(view: View, showing: Showing): string[] {
  return showing.json || showing.line ? whole(view, showing) : chosen(view, showing).map(agentLine);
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
  print(whole(await look(hub, showing), showing));
}

export async function followStatus(hub: Hub, showing: Showing): Promise<void> {
  const inPlace = isTerminal(1) && env("TERM") !== "dumb" && !showing.json && !showing.line;
  const output = new Output();
  let last: Set<string> | undefined;
  for await (const _ of changes(hub, { everyMs: unannouncedMs })) {
    if (output.gone()) return;
    const view = await look(hub, showing);
    if (inPlace) redraw(whole(view, showing));
    else {
      const lines = news(view, showing);
      print(last ? lines.filter((line) => !last?.has(line)) : whole(view, showing));
      last = new Set(lines);
    }
  }
}
