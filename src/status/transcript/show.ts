/** Prints `transcript`, once or for as long as it is followed. */
import { disarm, indented } from "../../delivery/frame.ts";
import { env } from "../../env.ts";
import type { Hub } from "../../hub/hub.ts";
import { log } from "../../log.ts";
import { Output } from "../../runtime/output.ts";
import { printTo } from "../../runtime/print.ts";
import { isTerminal } from "../../runtime/stdio.ts";
import { jsonLine, oneLine } from "../../text/escape.ts";
import { pause, wallMs } from "../../time.ts";
import type { Entry } from "../../transcript/entries.ts";
import { firstCursor, type TranscriptQuery } from "../../transcript/read.ts";
import { findTeammate } from "../find.ts";
import { clip, paint, type Screen, widthOf } from "../screen.ts";
import { screenNow } from "../show.ts";
import { lookAtTeam } from "../team.ts";
import { transcriptOf } from "./find.ts";
import { transcript } from "./operation.ts";

/** No host says when it has written. */
const lookMs = 500;

/** After a pause this long, the same speaker gets a new heading, for its time. */
const pauseMs = 5 * 60_000;

/** Where there is no edge, a tool's line is cut here. */
const callColumnsMax = 200;

const styles = { user: "yellow", agent: "green", belay: "cyan" } as const;

export interface Layout extends Screen {
  name: string;
  /** Lines end at the screen's edge. */
  fitted: boolean;
  /** The entries are matches: each gets its heading, and none is cut short. */
  apart: boolean;
}

/** Local time, with the date unless it is today's. */
function clockTime(at: string): string {
  const date = new Date(at);
  const day = date.toDateString() === new Date(wallMs()).toDateString() ? "" : `${date.toDateString().slice(4, 10)} `;
  return day + date.toTimeString().slice(0, 5);
}

/** Breaks at spaces, and keeps the line's own indent. A word that is too long is left to the terminal. */
function wrapped(line: string, columns: number): string[] {
  const [first = "", ...words] = line.split(/(?<=\S) /);
  const indent = " ".repeat(Math.max(2, Math.min(first.search(/\S/), columns >> 1)));
  const lines = [first];
  let used = widthOf(first);
  for (const word of words) {
    used += 1 + widthOf(word);
    if (used <= columns) lines[lines.length - 1] += ` ${word}`;
    else used = widthOf(lines[lines.push(indent + word.trimStart()) - 1] as string);
  }
  return lines;
}

const speakerOf = ({ role }: Entry) => (role === "tool" ? "agent" : role);

/** Only Belay's own words start at the left edge, so no text can pass for a heading or a call. */
export function entryLines(entry: Entry, before: Entry | undefined, layout: Layout): string[] {
  const { name, columns, fitted, apart } = layout;
  const speaker = speakerOf(entry);
  const goesOn =
    before &&
    !apart &&
    speakerOf(before) === speaker &&
    !(Date.parse(entry.at ?? "") - Date.parse(before.at ?? "") > pauseMs);
  const who = paint(layout, paint(layout, speaker === "agent" ? oneLine(name) : speaker, "bold"), styles[speaker]);
  const heading = [...(before ? [""] : []), entry.at ? `${who}  ${paint(layout, clockTime(entry.at), "dim")}` : who];
  if (entry.tool !== null) {
    const tool = clip(disarm(entry.tool), callColumnsMax);
    const about = disarm(entry.text).replace(/\s+/g, " ").trim();
    const room = Math.max(0, (fitted ? columns : callColumnsMax) - widthOf(tool) - 4);
    const shown = apart ? oneLine(about) : clip(about, room);
    return [
      ...(goesOn ? [] : heading),
      `${paint(layout, "→", "dim")} ${tool}  ${paint(layout, shown, "dim")}`.trimEnd(),
    ];
  }
  const lines = indented(entry.text).split("\n");
  return [...(goesOn ? [""] : heading), ...(fitted ? lines.flatMap((line) => wrapped(line, columns)) : lines)];
}

export interface Reading extends Omit<TranscriptQuery, "after"> {
  name: string;
  follow: boolean;
  json: boolean;
}

export async function showTranscript(hub: Hub, { name: typed, limit, search, follow, json }: Reading): Promise<void> {
  const { name, record } = findTeammate(await lookAtTeam(hub), typed);
  // An agent that runs here has its transcript here, wherever its hub is.
  const read = (query: TranscriptQuery) =>
    env("BELAY_URL") && !record ? hub.call(transcript, { name, ...query }) : transcriptOf(hub, name, query);
  let before: Entry | undefined;
  const print = (entries: Entry[]) => {
    const layout = { ...screenNow(), name, fitted: isTerminal(1), apart: Boolean(search) };
    for (const entry of entries) {
      printTo(1, `${json ? disarm(jsonLine(entry)) : entryLines(entry, before, layout).join("\n")}\n`);
      before = entry;
    }
  };
  let page = await read({ limit, search, after: follow ? firstCursor : undefined });
  print(page.entries);
  if (!before && !json)
    await log.info(search ? "nothing in its conversation matches" : "its conversation has nothing yet");
  for (const output = new Output(); follow && !output.gone(); print(page.entries)) {
    await pause(lookMs);
    page = await read({ search, after: page.cursor });
  }
}
