/** Tells a crash from a clean quit, once an agent's process has gone. Pure. */
import { tail } from "../../hosts/screen-parts.ts";
import type { CapturedPane } from "../tmux/listing.ts";

export interface Ending {
  how: "clean" | "crash" | "unknown";
  why: string;
}

export interface Remains {
  pane: Pick<CapturedPane, "lines" | "cursor" | "exit" | "alternateScreen">;
  /** Whose exit status the pane has: the agent's, that of what ran it, a pipe's last command's, or a person's shell's. */
  status: "own" | "wrapper" | "pipe" | "shell";
  goodbye?: RegExp;
  /** Whether its hooks reported the end. Undefined if they would not have. */
  endReported?: boolean;
  /** Nobody has pressed a key since it was last known to run. */
  untouched: boolean;
  /** The screen still shows it at work. */
  midTurn: boolean;
  /** What has become of the real program, where the process that has gone was only its launcher. */
  launched?: "running" | "gone";
}

/** A goodbye or a shell's notice, and a prompt of up to three lines under it. */
const lastWordsLinesMax = 6;

/** What shells print for a program that died. */
const obituary =
  /(Killed|Terminated|Aborted|Segmentation fault|Bus error|Illegal instruction)(: \d+| \(core dumped\))?($| {2}|[─▀▄])|^zsh: (killed|terminated|abort|segmentation fault|bus error)|terminated by signal SIG(?!INT)/;

/** What runtimes print, and so may any command that a person has run since. */
const trace = /^Node\.js v\d|^\w*(Error|Exception): |panicked at|^FATAL ERROR|^panic\b/;

/** SIGILL, SIGABRT, SIGKILL and SIGSEGV, which no launcher lives to pass on. */
const fatalSignals = new Map([
  [4, "ill"],
  [6, "abrt"],
  [9, "kill"],
  [11, "segv"],
]);

function wasFatal({ signal, status }: NonNullable<CapturedPane["exit"]>): boolean {
  return [...fatalSignals].some(
    ([number, name]) => status === 128 + number || [String(number), name].includes(signal?.toLowerCase() ?? ""),
  );
}

const clean = (why: string): Ending => ({ how: "clean", why });
const crash = (why: string): Ending => ({ how: "crash", why });

export function ending({ pane, status, goodbye, endReported, untouched, midTurn, launched }: Remains): Ending {
  const { exit, lines, cursor } = pane;
  // A launcher's death closes the terminal, at which its program takes leave as if it had been told to.
  if (launched && exit && status !== "shell" && wasFatal(exit)) return crash("its launcher was killed");
  if (endReported) return clean("it quit");
  if (exit?.status === 130 || /^(2|int)$/i.test(exit?.signal ?? "")) return clean("it was interrupted with Ctrl-C");
  if (exit?.signal) return crash(`it was killed by signal ${exit.signal}`);
  const byStatus = exit?.status
    ? crash(`it exited with status ${exit.status}`)
    : exit?.status === 0 && clean("it quit");
  if (byStatus && status === "own") return byStatus;

  const closed = exit && status === "shell";
  // What a dead agent drew under the cursor is older than what the shell has printed since.
  for (const line of tail(exit ? lines : lines.slice(0, cursor.y + 1), lastWordsLinesMax).reverse()) {
    if (goodbye?.test(line) || /\^C$|^KeyboardInterrupt/.test(line)) return clean("it quit");
    const notice = obituary.exec(line)?.[0] ?? (untouched && !byStatus && trace.exec(line)?.[0]);
    if (notice && !closed) return crash(`it died, leaving "${notice.replace(/[\s:─▀▄]+$/, "")}"`);
  }
  if (closed) return { how: "unknown", why: "it ended, and its shell was closed" };
  if (byStatus && exit?.status) return byStatus;
  if (launched === "running") return crash("its launcher died, and left it without a terminal");
  if (endReported === false) return crash("it ended without telling its hooks");
  if (pane.alternateScreen && !exit) return crash("it ended without giving the terminal back");
  if (status === "pipe" && midTurn) return crash("it ended in the middle of a turn");
  if (byStatus && status !== "pipe") return byStatus;
  return { how: "unknown", why: "it ended, and nothing shows whether that was a crash" };
}

/** Whether the shell's cursor is just behind a prompt, with nothing typed. `untouched`: nobody has pressed a key. */
export function atEmptyShellPrompt(
  { lines, cursor }: Pick<CapturedPane, "lines" | "cursor">,
  untouched: boolean,
): boolean {
  const line = (lines[cursor.y] ?? "").padEnd(cursor.x);
  const [before, after] = [line.slice(0, cursor.x), line.slice(cursor.x)];
  // Words behind the cursor are a dead agent's, or those of a person who has gone back to the start of the line.
  if (!untouched && /^[^\s\u2500-\u259f]/.test(after)) return false;
  // A shell asks so for the rest of a command.
  if (/^(\w+ )*\w*> $/.test(before) && (!untouched || /^(\S*[$#%]|\w*>) \S/.test(lines[cursor.y - 1] ?? "")))
    return false;
  const typedSign = /[$#%>] ?$/.test(before) && /[$#%❯] \S/.test(before);
  const sign = /[$#%>❯›»λ➤] ?$/.test(before) && !typedSign;
  // A prompt can look like anything, but if nobody has pressed a key, then a prompt is all that it can be.
  return (
    sign ||
    /^➜ +\S+( git:\(\S+\))?( ✗)? $/.test(before) ||
    (untouched && /\S $/.test(before) && !/[$#%>❯] \S/.test(before))
  );
}
