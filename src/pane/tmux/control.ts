/** What the watchdog does to tmux. */
import type { Environment } from "../../hosts/pane-profile.ts";
import { oneLine } from "../../text/escape.ts";
import { literal, TmuxError, tmux } from "./run.ts";

/** Long enough to read a sentence. Any key clears it. */
const statusMessageMs = 10_000;

/** For a session that nobody is attached to yet, where tmux would give 80 by 24. */
const newSessionSize = ["-x", "120", "-y", "40"];

/**
 * Gives text to one pane's program. Unlike `send-keys`, a buffer is not parsed, and does not reach the other panes of a
 * synchronized window. `bracketed` marks it as a paste, if the program has asked for that.
 */
export async function paste(pane: string, text: string, { bracketed = false } = {}): Promise<void> {
  const buffer = `belay-${crypto.randomUUID()}`;
  const commands = [
    ["load-buffer", "-b", buffer, "-"],
    // tmux before 3.4 crashes on a paste into a dead pane, so the server itself checks at the last moment.
    [
      ...["if-shell", "-F", "-t", pane, "#{pane_dead}", `delete-buffer -b ${buffer}`],
      `paste-buffer ${bracketed ? "-dp" : "-d"} -b ${buffer} -t ${pane}`,
    ],
  ];
  await tmux(commands, { input: text });
}

/** Makes the pane outlive its process, and with it the window and the session. */
export async function keepPane(pane: string): Promise<void> {
  await tmux([["set-option", "-p", "-t", pane, "remain-on-exit", "on"]]);
}

/** Runs `argv`, with no shell, in a dead pane. Only `replace` ends a process that is there. */
export async function respawn(pane: string, argv: string[], { replace = false } = {}): Promise<void> {
  await tmux([["respawn-pane", ...(replace ? ["-k"] : []), "-t", pane, "--", ...argv]]);
}

export async function closePane(pane: string): Promise<void> {
  await tmux([["kill-pane", "-t", pane]]);
}

/** Opens a window that holds a placeholder, making the session if needed. `env` is a new server's. Gives the pane. */
export async function openWindow(session: string, name: string, env: Environment): Promise<string> {
  const window = ["-d", "-P", "-F", "#{pane_id}", "-n", name, "--", "cat", "-"];
  try {
    // Without the `=`, tmux would take any session whose name starts so.
    return (await tmux([["new-window", "-t", `=${session}:`, ...window]], { env })).trim();
  } catch (error) {
    if (!(error instanceof TmuxError)) throw error;
    return (
      await tmux([["new-session", "-s", session.replaceAll("#", "##"), ...newSessionSize, ...window]], { env })
    ).trim();
  }
}

export async function showMessage(clients: string[], text: string): Promise<void> {
  const show = (client: string) =>
    tmux([["display-message", "-c", client, "-d", String(statusMessageMs), "--", literal(oneLine(text))]]);
  // A client may have detached meanwhile.
  await Promise.allSettled(clients.map(show));
}
