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
  /** A pane shows once for each session that has it. */
  panes: Pane[];
}

/** The pid in a server's id, or 0 if none runs. */
export function serverPid(id: string): number {
  return Number.parseInt(id, 10) || 0;
}

export const paneFormats = [
  ...["socket_path", "pid", "start_time", "pane_id", "session_name", "window_index", "pane_index", "pane_pid"],
  ...["pane_current_command", "pane_start_command", "pane_title", "pane_dead", "pane_dead_status", "pane_dead_signal"],
  ...["pane_in_mode", "pane_input_off", "alternate_on", "cursor_x", "cursor_y", "session_activity"],
] as const;

export const clientFormats = ["client_activity", "pane_id"] as const;

/** As unlikely in a field as `mark`, and not made of it, since empty fields put marks side by side. */
const rowEnd = (mark: string) => [...mark].reverse().join("");

/** The format for one line of these fields. */
export function rowFormat(names: readonly string[], mark: string): string {
  return `${names.map((name) => `#{${name}}`).join(mark)}${rowEnd(mark)}`;
}

function rows<Name extends string>(output: string, names: readonly Name[], mark: string): Record<Name, string>[] {
  return output
    .split(`${rowEnd(mark)}\n`)
    .slice(0, -1)
    .map((row) => {
      const fields = row.split(mark);
      const named = {} as Record<Name, string>;
      for (let index = 0; index < names.length; index++) named[names[index] as Name] = fields[index] ?? "";
      return named;
    });
}

export function serverFrom(paneText: string, clientText: string, mark: string): Server {
  const found = rows(paneText, paneFormats, mark);
  const clients = rows(clientText, clientFormats, mark);
  const keyAt = (pane: string) =>
    Math.max(0, ...clients.filter(({ pane_id }) => pane_id === pane).map((row) => Number(row.client_activity) * 1000));
  return {
    socket: found[0]?.socket_path,
    id: `${found[0]?.pid}-${found[0]?.start_time}`,
    startedAt: Number(found[0]?.start_time) * 1000,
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
