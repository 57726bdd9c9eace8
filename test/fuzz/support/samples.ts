import type { Process } from "../../../src/process/source.ts";

export function processOf(argv: string[]): Process {
  return { pid: 2, ppid: 1, state: "running", start: 1, pgid: 2, foregroundPgid: -1, argv };
}

/** What hosts draw their screens with, and the words that Belay looks for in them. */
export const screenTokens = [
  ...[" ", " ", " ", "\n", "\n", "a", "1", "1", "1s", "1m", ".", "...", "…", ":", "?", "(", ")", "$ ", "> ", "# "],
  ...["─", "───", "│", "┃", "╹▀", "▄", "╭", "❯ ", "› ", "● ", "• ", "■ ", "✻ ", "✦ ", "⎿ ", "⠋ ", "1. ", "(1", "▣"],
  ...["esc", "esc to interrupt", "retrying in ", "[retrying", "API Error", "429", "You've hit your ", "rate limit"],
  ...["password", "[y/n]", "Enter to confirm", "Killed", "Tip:"],
];

export const shellTokens = [
  ...[" ", "\n", "\n", "a", "EOF", "<<", "<<EOF", "<<-'EOF'", "'", '"', "\\", ";", "|", "&", ">", "$(", ")", "_"],
  ...["belay send a ", "cat "],
];
