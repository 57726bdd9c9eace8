/** The team, or one agent, laid out for a person. */
import { styleText } from "node:util";
import type { AgentState } from "../hub/hub.ts";
import { isGone } from "../hub/states.ts";
import type { Need } from "../needs/list.ts";
import { filesLine } from "../team/files/format.ts";
import type { FileEntry } from "../team/files/manage.ts";
import { oneLine } from "../text/escape.ts";
import { plural } from "../text/table.ts";
import { wallMs } from "../time.ts";
import {
  howToBringUp,
  isInLoop,
  needsOf,
  nextStep,
  outOfLoop,
  shortPath,
  stateFor,
  whatFor,
  whatIsDown,
  whereToGo,
  whoseNeed,
} from "./attention.ts";
import { statusOf } from "./fields.ts";
import type { Attention } from "./needs.ts";
import type { Teammate } from "./teammate.ts";

export interface Screen {
  columns: number;
  colour: boolean;
}

type Style = "bold" | "dim" | "red" | "yellow" | "green" | "cyan";
type Cell = string | [text: string, style: Style | undefined];

const stateStyles: Partial<Record<AgentState, Style>> = {
  waiting: "yellow",
  limited: "yellow",
  failed: "red",
  stuck: "red",
  dead: "red",
  working: "green",
  unknown: "dim",
};

/** One longer name or host shifts its own row, and not everyone's. */
const alignedColumnsMax = 28;

/** Emoji, and the scripts of East Asia, take two columns. */
const wide =
  /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303f\uff01-\uff60]/gu;

export const widthOf = (text: string) => Array.from(text.replace(wide, "  ")).length;

export function clip(text: string, columns: number): string {
  const characters = Array.from(oneLine(text.slice(0, 2 * columns + 2).toWellFormed()));
  if (widthOf(characters.join("")) <= columns) return characters.join("");
  let used = 0;
  const fitting = characters.filter((character) => {
    used += widthOf(character);
    return used < columns;
  });
  return columns > 0 ? `${fitting.join("")}…` : "";
}

export function paint({ colour }: Screen, text: string, style?: Style): string {
  return colour && style && text ? styleText(style, text, { validateStream: false }) : text;
}

/** Indented rows in aligned columns, each cut off at the screen's edge. A column with nothing in it takes no room. */
function aligned(screen: Screen, rows: Cell[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => (typeof cell === "string" ? ([cell, undefined] as const) : cell)));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach(([text], column) => {
      const width = widthOf(clip(text, alignedColumnsMax + 2));
      widths[column] = Math.max(widths[column] ?? 0, width > alignedColumnsMax ? 1 : width);
    });
  }
  return cells.map((row) => {
    let [line, left] = ["", screen.columns];
    row.forEach(([text, style], column) => {
      if (!widths[column]) return;
      const shown = clip(text, Math.max(0, left - 2));
      const width = Math.max(widths[column], widthOf(shown));
      line += `  ${paint(screen, shown, style)}${" ".repeat(width - widthOf(shown))}`;
      left -= 2 + width;
    });
    return line.trimEnd();
  });
}

/** Items after a label, on as many lines as they need. */
function listed(screen: Screen, label: string, items: string[]): string[] {
  const lines: string[] = [];
  const room = screen.columns - label.length;
  items.forEach((item, index) => {
    const text = clip(item, room - 1) + (index < items.length - 1 ? "," : "");
    const last = lines.at(-1);
    if (last !== undefined && widthOf(`${last} ${text}`) <= room) lines[lines.length - 1] = `${last} ${text}`;
    else lines.push(text);
  });
  return lines.map((line, index) => (index === 0 ? paint(screen, label, "dim") : " ".repeat(label.length)) + line);
}

function age(since: string | null): string {
  const seconds = Math.max(0, Math.floor((wallMs() - Date.parse(since ?? "")) / 1000));
  if (Number.isNaN(seconds)) return "";
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 2 * 86_400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

const grouped = (count: number) => count.toLocaleString("en");

const unreadOf = ({ unread }: Teammate) => (unread > 0 ? `${unread} unread` : "");

const stateCell = ({ state }: Teammate): Cell => [state ?? "", state ? stateStyles[state] : undefined];

const needCell = (need: Need): Cell => [stateFor(need), stateStyles[stateFor(need) as AgentState] ?? "yellow"];

/** Where it works, unless there is something to say of how. */
function noteOn(agent: Teammate): string {
  if (agent.restarting) return "to be restarted";
  if (isInLoop(agent)) return `in a loop: ${outOfLoop(agent)}`;
  if (agent.state === "unknown" && agent.reason) return agent.reason;
  const [first] = agent.waitsFor ?? [];
  if (first && agent.state === "idle") return `waits for ${first.name}`;
  if (agent.remote) return `on ${agent.machine}`;
  const { dir, branch, tool } = statusOf(agent);
  return tool ?? branch ?? (dir ? shortPath(dir) : "");
}

const isAgent = ({ state }: Teammate) => state !== null;

/** The counts by state, with those who need a person by name while they are few. */
export function summary(team: Teammate[], { needs: open, failing, outages }: Attention, namedMax = 0): string {
  const agents = team.filter(isAgent);
  const rest = agents.filter((agent) => needsOf(open, agent).length === 0);
  const needy = [...Map.groupBy(open, (need) => need.name ?? need.where?.pane).values()].map(
    ([first]) => first as Need,
  );
  const needs =
    needy.length <= namedMax
      ? needy.map((need) => `${whoseNeed(need)} ${stateFor(need)}`)
      : [`${needy.length} ${needy.length === 1 ? "needs" : "need"} you`];
  const wordFor = ({ state, restarting }: Teammate) => (restarting ? "restarting" : state);
  const words = ["working", "idle", "restarting", "waiting", "limited", "failed", "stuck", "dead", "unknown"];
  const counts = words.flatMap((word) => {
    const { length } = rest.filter((agent) => wordFor(agent) === word);
    return length > 0 ? `${length} ${word}` : [];
  });
  const alerts = failing.length > 0 ? ["alerts failing"] : [];
  const down = outages?.length ? ["team down"] : [];
  return (
    oneLine([...down, ...needs, ...counts, ...alerts].join(", ")) ||
    (agents.length > 0 ? "no agents running" : "no agents")
  );
}

const howToBegin = [
  "To start one, in your project's folder:",
  "  belay up                                 # its belay.toml, or its last team",
  "  belay setup                              # or once for each project, and then",
  "  belay pane start builder --host claude   # or run claude, codex… yourself",
  "If one is running already: belay doctor",
];

export function teamScreen(members: Teammate[], attention: Attention, screen: Screen): string {
  // So that worker-2 comes before worker-10.
  const { compare } = new Intl.Collator("en", { numeric: true });
  const team = members.toSorted((a, b) => compare(a.name, b.name));
  const agents = team.filter(({ state }) => state !== null && state !== "ended");
  const rest = agents.filter((agent) => needsOf(attention.needs, agent).length === 0);
  const rows = (of: Teammate[], last: (agent: Teammate) => Cell[]) =>
    aligned(
      screen,
      of.map((agent) => [agent.name, stateCell(agent), age(agent.since).padStart(3), ...last(agent)]),
    );
  const needRows = attention.needs.map((it) => [whoseNeed(it), needCell(it), age(it.since).padStart(3), whatFor(it)]);
  // A command is never cut short, since it is there to be copied.
  const thenDo = (next: string) => `    ${paint(screen, "→", "dim")} ${oneLine(next)}`;
  const needs = aligned(screen, needRows).flatMap((row, at) => {
    const need = attention.needs[at] as Need;
    return [row, thenDo(nextStep(need, { shownWhole: row.endsWith(oneLine(whatFor(need)).trimEnd()) }))];
  });
  const failures = attention.failing.flatMap(({ label, why }) => [
    ...aligned(screen, [[[`${label} failed: ${why}`, "red"]]]),
    thenDo("belay doctor --alerts"),
  ]);
  const outages = (attention.outages ?? []).flatMap((outage) => [
    ...aligned(screen, [[[whatIsDown(outage), "red"]]]),
    thenDo(howToBringUp(outage)),
  ]);
  const others = (label: string, is: (member: Teammate) => boolean) =>
    listed(
      screen,
      label.padEnd(8),
      team.filter(is).map((member) => member.name + (member.unread > 0 ? ` (${unreadOf(member)})` : "")),
    );
  const headline =
    agents.length > 0 ? `${plural(agents.length, "agent")}: ${summary(team, attention)}` : "No agent is running.";
  const sections = [
    [paint(screen, headline, "bold")],
    outages,
    needs,
    failures,
    agents.length + needs.length + outages.length === 0 ? howToBegin : [],
    rows(rest, (agent) => [[agent.host ?? "", "dim"], unreadOf(agent), [noteOn(agent), "dim"]]),
    [
      ...others("Ended", ({ state }) => state === "ended"),
      ...others("People", ({ human, state }) => human && !state),
      ...others("Others", ({ human, state }) => !human && !state),
    ],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

export function agentLine(agent: Teammate): string {
  const { name, human, state, reason } = agent;
  const doing = state ?? (human ? "person" : "no agent");
  return oneLine([`${name} ${doing}${reason ? ` (${reason})` : ""}`, unreadOf(agent)].filter(Boolean).join(", "));
}

/** Nothing is cut short here. */
export function agentScreen(agent: Teammate, attention: Attention, screen: Screen, files: FileEntry[] = []): string {
  const { name, human, state, reason, since, unread, waking, unseen, restarting } = agent;
  const { host, dir, branch, session, pane, machine, tool, tokens } = statusOf(agent);
  const mail = [
    unread > 0 ? `${unread} unread, the oldest for ${age(agent.oldestUnreadAt)}` : "",
    waking < unread ? `${unread - waking} held back as a loop` : "",
    unseen > 0 ? `${unseen} handed over and not yet seen` : "",
  ];
  const needs = needsOf(attention.needs, agent);
  const [need] = needs;
  const next = restarting ? "the watchdog will restart it" : isInLoop(agent) ? outOfLoop(agent) : undefined;
  const facts = {
    Reason: need ? whatFor(need) : reason,
    Next: need ? nextStep(need, { shownWhole: true }) : next,
    Also: needs.length > 1 ? `${plural(needs.length - 1, "more request")}: belay needs` : undefined,
    Waits: agent.waiting,
    Tool: state === "working" && tool,
    Mail: mail.filter(Boolean).join("; ") || "none waiting",
    Tasks: agent.tasks.join(", "),
    Files: filesLine(files),
    Rooms: agent.rooms.join(", "),
    Host: host,
    Machine: machine,
    Folder: dir && shortPath(dir),
    Branch: branch,
    Pane: pane && (isGone(state) || need ? pane : whereToGo(agent.place)),
    Session: session,
    Tokens: tokens && `${grouped(tokens.input)} in (${grouped(tokens.cached)} cached), ${grouped(tokens.output)} out`,
  };
  const noAgent = human ? "a person" : "no agent";
  const doing = state ? `${paint(screen, state, stateStyles[state])} for ${age(since)}` : noAgent;
  const lines = Object.entries(facts).flatMap(([label, fact]) =>
    fact ? `  ${paint(screen, label.padEnd(8), "dim")} ${oneLine(fact)}` : [],
  );
  return [`${paint(screen, oneLine(name), "bold")}: ${doing}`, "", ...lines].join("\n");
}
