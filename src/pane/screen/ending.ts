/** Tells a crash from a clean quit, once an agent's process has gone. Pure. */
import { tail } from "../../hosts/screen.ts";
import type { CapturedPane } from "../tmux/observe.ts";

export interface Ending {
  how: "clean" | "crash" | "unknown";
  why: string;
}

export interface Remains {
  pane: Pick<CapturedPane, "lines" | "cursor" | "exit" | "alternateScreen">;
  /** The agent was the pane's own process, so the pane's exit status is the agent's. */
  direct: boolean;
  goodbye?: RegExp;
  /** Whether its hooks reported the end. Undefined if they would not have. */
  endReported?: boolean;
}

/** A goodbye or a shell's notice, and a prompt of up to three lines under it. */
const lastWordsLinesMax = 6;

/** What shells and runtimes print for a program that died. */
const obituary =
  /(Killed|Terminated|Aborted|Segmentation fault|Bus error|Illegal instruction)(: \d+| \(core dumped\))?($| {2}|[─▀▄])|^zsh: (killed|terminated|abort|segmentation fault|bus error)|terminated by signal SIG(?!INT)|^Node\.js v\d|^\w*(Error|Exception): |panicked at|^FATAL ERROR|^panic\b/;

const clean = (why: string): Ending => ({ how: "clean", why });
const crash = (why: string): Ending => ({ how: "crash", why });

export function ending({ pane, direct, goodbye, endReported }: Remains): Ending {
  const { exit, lines, cursor } = pane;
  if (endReported) return clean("it quit");
  if (exit?.status === 130 || /^(2|int)$/i.test(exit?.signal ?? "")) return clean("it was interrupted with Ctrl-C");
  if (exit?.signal) return crash(`it was killed by signal ${exit.signal}`);
  if (exit?.status) return crash(`it exited with status ${exit.status}`);
  if (exit?.status === 0 && direct) return clean("it quit");

  // What a dead agent drew under the cursor is older than what the shell has printed since.
  for (const line of tail(exit ? lines : lines.slice(0, cursor.y + 1), lastWordsLinesMax).reverse()) {
    if (goodbye?.test(line) || /\^C$|^KeyboardInterrupt/.test(line)) return clean("it quit");
    const notice = obituary.exec(line)?.[0];
    if (notice) return crash(`it died, leaving "${notice.replace(/[\s:─▀▄]+$/, "")}"`);
  }
  if (endReported === false) return crash("it ended without telling its hooks");
  if (pane.alternateScreen && !exit) return crash("it ended without giving the terminal back");
  if (exit?.status === 0) return clean("it quit");
  return { how: "unknown", why: "it ended, and nothing shows whether that was a crash" };
}

/** Whether the shell's cursor is just behind a prompt, with nothing typed. */
export function atEmptyShellPrompt(
  { lines, cursor }: Pick<CapturedPane, "lines" | "cursor">,
  untouched: boolean,
): boolean {
  const before = (lines[cursor.y] ?? "").padEnd(cursor.x).slice(0, cursor.x);
  const sign = /[$#%>❯›»λ➤] ?$/.test(before) && !/[$#%❯] \S.*[$#%>] ?$/.test(before);
  // A prompt can look like anything, but if nobody has pressed a key, then a prompt is all that it can be.
  return (
    sign ||
    /^➜ +\S+( git:\(\S+\))?( ✗)? $/.test(before) ||
    (untouched && /\S $/.test(before) && !/[$#%>❯] \S/.test(before))
  );
}
