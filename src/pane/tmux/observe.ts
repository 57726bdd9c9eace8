/** Lists and captures every pane in one call of tmux, or two when there are new ones. */

import { errorMessage } from "../../errors.ts";
import { signalInNotice } from "./dead-notice.ts";
import {
  type CapturedPane,
  clientFormats,
  type Pane,
  paneFormats,
  rowFormat,
  type Server,
  serverFrom,
} from "./listing.ts";
import { NoServerError, TmuxError, tmux } from "./tmux.ts";

/** A call's arguments must fit in one 16 KiB message to the server. */
const commandsPerCallMax = 150;

/** A pane that opens or closes meanwhile makes the look start again. After this many, the next check sees the rest. */
const looksMax = 5;

/** Names and screens can hold any text, but not one that is made up only now. */
function separator(): string {
  return `<${crypto.randomUUID().slice(-12)}>`;
}

/** What each command prints. */
async function outputsOf(commands: string[][], socket?: string): Promise<string[]> {
  const mark = separator();
  const outputs: string[] = [];
  for (let from = 0; from < commands.length; from += commandsPerCallMax) {
    const marked = commands
      .slice(from, from + commandsPerCallMax)
      .flatMap((it) => [it, ["display-message", "-p", mark]]);
    outputs.push(...(await tmux(marked, { socket })).split(`${mark}\n`).slice(0, -1));
  }
  return outputs;
}

/** The server, and in the same call the screens of those panes. */
async function listAndCapture(ids: string[], at?: string): Promise<{ server: Server; screens: string[] }> {
  const mark = separator();
  try {
    const [paneText = "", clientText = "", ...screens] = await outputsOf(
      [
        ["list-panes", "-a", "-F", rowFormat(paneFormats, mark)],
        ["list-clients", "-F", rowFormat(clientFormats, mark)],
        ...ids.map((id) => ["capture-pane", "-p", "-t", id]),
      ],
      at,
    );
    return { server: serverFrom(paneText, clientText, mark), screens };
  } catch (error) {
    const empty = error instanceof TmuxError && /no current target|no sessions/.test(error.message);
    if (!empty && !(error instanceof NoServerError)) throw error;
    const { socket } = error as Partial<NoServerError>;
    return { server: { socket, id: "", startedAt: 0, panes: [] }, screens: [] };
  }
}

export async function listPanes(socket?: string): Promise<Server> {
  return (await listAndCapture([], socket)).server;
}

export function screenLines(text: string): string[] {
  const trimmed = text.trimEnd();
  return trimmed === "" ? [] : trimmed.split("\n").map((line) => line.trimEnd());
}

/** A dead pane's screen, with the top line that tmux pushed out to make room for its notice. */
export async function lastScreen(pane: string): Promise<string[]> {
  return screenLines(await tmux([["capture-pane", "-pJ", "-S", "-1", "-t", pane]]).catch(() => ""));
}

/** Each pane's screen with its escape sequences. */
export function captureStyled(panes: Pane[]): Promise<string[]> {
  return outputsOf(panes.map(({ id }) => ["capture-pane", "-pe", "-t", id]));
}

const endedUnexplained = ({ exit }: Pane) => exit !== undefined && exit.status === undefined && !exit.signal;

function withScreen(pane: Pane, screen = ""): CapturedPane {
  const lines = screenLines(screen);
  return { ...pane, lines, exit: endedUnexplained(pane) ? { signal: signalInNotice(lines) } : pane.exit };
}

/** The server, and each pane that is `wanted` once, with its screen. A good guess at their ids saves a call. */
export async function observe(
  wanted: (pane: Pane) => boolean,
  likely: string[] = [],
  socket?: string,
): Promise<{ server: Server; panes: CapturedPane[] }> {
  let ids = likely;
  let prodded = false;
  for (let look = 1; ; look++) {
    const seen = await listAndCapture(ids, socket).catch((error: unknown) => {
      if (ids.length === 0 || !/can't find/.test(errorMessage(error))) throw error;
      ids = [];
      return listAndCapture(ids, socket);
    });
    const { server } = seen;
    const screens = new Map(ids.map((id, index) => [id, seen.screens[index] ?? ""]));
    const panes = [...Map.groupBy(server.panes.filter(wanted), ({ id }) => id).values()].map(([pane]) => pane as Pane);
    const captured = panes.filter(({ id }) => screens.has(id)).map((pane) => withScreen(pane, screens.get(pane.id)));
    if (!prodded && captured.some(endedUnexplained)) {
      // tmux can miss the signal that a child has ended, and then collects its status only when the next one ends.
      await tmux([["run-shell", "true"]], { socket }).catch(() => {});
      prodded = true;
    } else if (captured.length === panes.length || look >= looksMax) {
      return { server, panes: captured };
    }
    ids = panes.map(({ id }) => id);
  }
}

/** One pane as it is now, or undefined if it or its server has gone. */
export async function observeOne({
  server,
  pane,
}: {
  server: string;
  pane: string;
}): Promise<CapturedPane | undefined> {
  const now = await observe(({ id }) => id === pane, [pane]);
  return now.server.id === server ? now.panes[0] : undefined;
}
