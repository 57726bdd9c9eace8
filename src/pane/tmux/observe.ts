/** Lists and captures every pane in one call of tmux, or two when there are new ones. */
import { errorMessage } from "../../errors.ts";
import { NoServerError, TmuxError, tmux } from "./run.ts";

/** A call's arguments must fit in one 16 KiB message to the server. */
const commandsPerCallMax = 150;

/** A pane that opens or closes meanwhile makes the look start again. After this many, the next check sees the rest. */
const looksMax = 5;

export interface Pane {
  /** `%3`. */
  id: string;
  /** `work:0.1`. */
  target: string;
  session: string;
  pid: number;
  command: string;
  startCommand: string;
  title: string;
  /** Set once its process has ended. tmux learns the status or signal a moment later. */
  exit: { status?: number; signal?: string } | undefined;
  /** In copy mode or the like, or with its input turned off. */
  inMode: boolean;
  alternateScreen: boolean;
  cursor: { x: number; y: number };
  /** When a person last pressed a key while looking at it. */
  keyAt: number;
  /** When a person last pressed a key anywhere in its session. */
  sessionKeyAt: number;
}

export interface CapturedPane extends Pane {
  /** Without spaces at their ends, and without the blank ones at the end. */
  lines: string[];
}

export interface Server {
  socket: string | undefined;
  /** Its pid and start. Tells it from an earlier server on the same socket, whose pane ids it uses again. Empty if none runs. */
  id: string;
  startedAt: number;
  clients: string[];
  /** A pane shows once for each session that has it. */
  panes: Pane[];
}

const paneFormats = [
  ...["socket_path", "pid", "start_time", "pane_id", "session_name", "window_index", "pane_index", "pane_pid"],
  ...["pane_current_command", "pane_start_command", "pane_title", "pane_dead", "pane_dead_status", "pane_dead_signal"],
  ...["pane_in_mode", "pane_input_off", "alternate_on", "cursor_x", "cursor_y", "session_activity"],
] as const;
const clientFormats = ["client_name", "client_activity", "pane_id"] as const;

/** Names and screens can hold any text, but not one that is made up only now. */
function separator(): string {
  return `<${crypto.randomUUID().slice(-12)}>`;
}

/** What each command prints. */
async function outputsOf(commands: string[][]): Promise<string[]> {
  const mark = separator();
  const outputs: string[] = [];
  for (let from = 0; from < commands.length; from += commandsPerCallMax) {
    const marked = commands
      .slice(from, from + commandsPerCallMax)
      .flatMap((it) => [it, ["display-message", "-p", mark]]);
    outputs.push(...(await tmux(marked)).split(`${mark}\n`).slice(0, -1));
  }
  return outputs;
}

function rows<Name extends string>(output: string, names: readonly Name[], mark: string): Record<Name, string>[] {
  return output
    .split(`${mark}${mark}.\n`)
    .slice(0, -1)
    .map((row) => {
      const fields = row.split(mark);
      const named = {} as Record<Name, string>;
      for (let index = 0; index < names.length; index++) named[names[index] as Name] = fields[index] ?? "";
      return named;
    });
}

/** The server, and in the same call the screens of those panes. */
async function listAndCapture(ids: string[]): Promise<{ server: Server; screens: string[] }> {
  const mark = separator();
  const format = (names: readonly string[]) => `${names.map((name) => `#{${name}}`).join(mark)}${mark}${mark}.`;
  try {
    const [paneText = "", clientText = "", ...screens] = await outputsOf([
      ["list-panes", "-a", "-F", format(paneFormats)],
      ["list-clients", "-F", format(clientFormats)],
      ...ids.map((id) => ["capture-pane", "-p", "-t", id]),
    ]);
    return { server: serverFrom(paneText, clientText, mark), screens };
  } catch (error) {
    const empty = error instanceof TmuxError && /no current target|no sessions/.test(error.message);
    if (!empty && !(error instanceof NoServerError)) throw error;
    const { socket } = error as Partial<NoServerError>;
    return { server: { socket, id: "", startedAt: 0, clients: [], panes: [] }, screens: [] };
  }
}

export async function listPanes(): Promise<Server> {
  return (await listAndCapture([])).server;
}

function serverFrom(paneText: string, clientText: string, mark: string): Server {
  const found = rows(paneText, paneFormats, mark);
  const clients = rows(clientText, clientFormats, mark);
  const keyAt = (pane: string) =>
    Math.max(0, ...clients.filter(({ pane_id }) => pane_id === pane).map((row) => Number(row.client_activity) * 1000));
  return {
    socket: found[0]?.socket_path,
    id: `${found[0]?.pid}-${found[0]?.start_time}`,
    startedAt: Number(found[0]?.start_time) * 1000,
    clients: clients.map(({ client_name }) => client_name),
    panes: found.map((row) => ({
      id: row.pane_id,
      target: `${row.session_name}:${row.window_index}.${row.pane_index}`,
      session: row.session_name,
      pid: Number(row.pane_pid),
      command: row.pane_current_command,
      startCommand: row.pane_start_command,
      title: row.pane_title,
      exit:
        row.pane_dead === "1"
          ? {
              status: row.pane_dead_status ? Number(row.pane_dead_status) : undefined,
              signal: row.pane_dead_signal || undefined,
            }
          : undefined,
      inMode: row.pane_in_mode !== "0" || row.pane_input_off === "1",
      alternateScreen: row.alternate_on === "1",
      cursor: { x: Number(row.cursor_x), y: Number(row.cursor_y) },
      keyAt: keyAt(row.pane_id),
      sessionKeyAt: Number(row.session_activity) * 1000,
    })),
  };
}

export function screenLines(text: string): string[] {
  const trimmed = text.trimEnd();
  return trimmed === "" ? [] : trimmed.split("\n").map((line) => line.trimEnd());
}

/** Each pane's screen with its escape sequences. */
export function captureStyled(panes: Pane[]): Promise<string[]> {
  return outputsOf(panes.map(({ id }) => ["capture-pane", "-pe", "-t", id]));
}

/** The server, and each pane that is `wanted` once, with its screen. A good guess at their ids saves a call. */
export async function observe(
  wanted: (pane: Pane) => boolean,
  likely: string[] = [],
): Promise<{ server: Server; panes: CapturedPane[] }> {
  let ids = likely;
  let prodded = false;
  for (let look = 1; ; look++) {
    const seen = await listAndCapture(ids).catch((error: unknown) => {
      if (ids.length === 0 || !/can't find/.test(errorMessage(error))) throw error;
      ids = [];
      return listAndCapture(ids);
    });
    const { server } = seen;
    const screens = new Map(ids.map((id, index) => [id, seen.screens[index] ?? ""]));
    const panes = [...Map.groupBy(server.panes.filter(wanted), ({ id }) => id).values()].map(([pane]) => pane as Pane);
    const captured = panes.filter(({ id }) => screens.has(id));
    if (!prodded && panes.some(({ exit }) => exit && exit.status === undefined && !exit.signal)) {
      // tmux can miss the signal that a child has ended, and then collects its status only when the next one ends.
      await tmux([["run-shell", "true"]]).catch(() => {});
      prodded = true;
    } else if (captured.length === panes.length || look >= looksMax) {
      return { server, panes: captured.map((pane) => ({ ...pane, lines: screenLines(screens.get(pane.id) ?? "") })) };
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
