/** Lists and captures every pane in two calls of tmux, however many there are. */
import { NoServerError, TmuxError, tmux } from "./run.ts";

/** A call's arguments must fit in one 16 KiB message to the server. */
const capturesPerCallMax = 150;

/** A pane that closes between the list and the capture fails the call, and the look starts again. */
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

function rows<Name extends string>(output: string, names: readonly Name[], mark: string): Record<Name, string>[] {
  return output
    .split(`${mark}${mark}.\n`)
    .slice(0, -1)
    .map((row) => {
      const fields = row.split(mark);
      return Object.fromEntries(names.map((name, index) => [name, fields[index] ?? ""])) as Record<Name, string>;
    });
}

export async function listPanes(): Promise<Server> {
  const [mark, between] = [separator(), separator()];
  const format = (names: readonly string[]) => `${names.map((name) => `#{${name}}`).join(mark)}${mark}${mark}.`;
  let output: string;
  try {
    output = await tmux([
      ["list-panes", "-a", "-F", format(paneFormats)],
      ["display-message", "-p", between],
      ["list-clients", "-F", format(clientFormats)],
    ]);
  } catch (error) {
    const empty = error instanceof TmuxError && /no current target|no sessions/.test(error.message);
    if (!empty && !(error instanceof NoServerError)) throw error;
    return { socket: (error as Partial<NoServerError>).socket, id: "", startedAt: 0, clients: [], panes: [] };
  }
  const [paneText = "", clientText = ""] = output.split(`${between}\n`);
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

/** Each pane's screen as text, with its escape sequences if `styled`. */
export async function capture(panes: Pane[], styled = false): Promise<string[]> {
  const mark = separator();
  const screens: string[] = [];
  for (let from = 0; from < panes.length; from += capturesPerCallMax) {
    const commands = panes.slice(from, from + capturesPerCallMax).flatMap(({ id }) => [
      ["capture-pane", styled ? "-pe" : "-p", "-t", id],
      ["display-message", "-p", mark],
    ]);
    screens.push(...(await tmux(commands)).split(`${mark}\n`).slice(0, -1));
  }
  return screens;
}

/** The server, and each pane that is `wanted` once, with its screen. */
export async function observe(wanted: (pane: Pane) => boolean): Promise<{ server: Server; panes: CapturedPane[] }> {
  for (let look = 1; ; look++) {
    let server = await listPanes();
    if (server.panes.some(({ exit }) => exit && exit.status === undefined && !exit.signal)) {
      // tmux can miss the signal that a child has ended, and then collects its status only when the next one ends.
      await tmux([["run-shell", "true"]]).catch(() => {});
      server = await listPanes();
    }
    const panes = [...Map.groupBy(server.panes.filter(wanted), ({ id }) => id).values()].map(([pane]) => pane as Pane);
    try {
      const screens = await capture(panes);
      return { server, panes: panes.map((pane, index) => ({ ...pane, lines: screenLines(screens[index] ?? "") })) };
    } catch (error) {
      if (!(error instanceof TmuxError) || look === looksMax) throw error;
    }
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
  const now = await observe(({ id }) => id === pane);
  return now.server.id === server ? now.panes[0] : undefined;
}
