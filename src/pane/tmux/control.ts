/** What the watchdog does to tmux. */
import { errorMessage } from "../../errors.ts";
import type { Environment } from "../../hosts/screen-profile.ts";
import { oneLine } from "../../text/escape.ts";
import { literal, NoServerError, TmuxError, tmux } from "./tmux.ts";

/** Long enough to read a sentence. Any key clears it. */
const statusMessageMs = 10_000;

/** For a session that nobody is attached to yet, where tmux would give 80 by 24. */
const newSessionSize = ["-x", "120", "-y", "40"];

/** As tmux reads them in a command. */
const keys = { enter: "\\r", clearLine: "\\025", escape: "\\033", y: "y", 1: "1" } as const;

/**
 * Gives text to one pane's program. Unlike `send-keys`, a buffer is not parsed, and does not reach the other panes of a
 * synchronized window.
 */
async function pasteBuffer(pane: string, text: string, flags: string, socket?: string): Promise<void> {
  const buffer = `belay-${crypto.randomUUID()}`;
  const commands = [
    ["load-buffer", "-b", buffer, "-"],
    // tmux before 3.4 crashes on a paste into a dead pane, so the server itself checks at the last moment.
    [
      ...["if-shell", "-F", "-t", pane, "#{pane_dead}", `delete-buffer -b ${buffer}`],
      `paste-buffer -d ${flags} -b ${buffer} -t ${pane}`,
    ],
  ];
  await tmux(commands, { input: text, socket });
}

/** `bracketed` marks the text as a paste, if the program has asked for that. */
export function paste(pane: string, text: string, { bracketed = false } = {}): Promise<void> {
  return pasteBuffer(pane, text, bracketed ? "-p" : "");
}

/** Since 3.7 tmux spells out a buffer's control characters, but never what it is told to put for a line break. */
export function press(pane: string, key: `${keyof typeof keys}`, socket?: string): Promise<void> {
  return pasteBuffer(pane, "\n", `-s "${keys[key]}"`, socket);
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
    const commands = [
      ["new-session", "-s", session.replaceAll("#", "##"), ...newSessionSize, ...window],
      // Nobody is attached yet, so either of these in a .tmux.conf would end it as this call returns.
      ["set-option", "-t", `=${session}:`, "destroy-unattached", "off"],
      ...(error instanceof NoServerError ? [["set-option", "-s", "exit-unattached", "off"]] : []),
    ];
    return (await tmux(commands, { env })).trim();
  }
}

export async function showMessage(server: { socket: string; env: Environment }, text: string): Promise<void> {
  // With no server there is nobody to show it to.
  const clients = (await tmux([["list-clients", "-F", "#{client_name}"]], server).catch(() => ""))
    .split("\n")
    .filter(Boolean);
  const show = (...client: string[]) =>
    tmux([["display-message", ...client, "-d", String(statusMessageMs), "--", literal(oneLine(text))]], server);
  // A client may have detached meanwhile.
  const results = await Promise.allSettled(clients.map((client) => show("-c", client)));
  // tmux 3.2 rejects its own -c, and can show a message only to the client that was last used.
  const rejected = results.some((result) => result.status === "rejected" && /usage:/.test(errorMessage(result.reason)));
  if (rejected) await show().catch(() => {});
}
