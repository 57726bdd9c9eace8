/** The line that tmux adds to a pane whose process has ended. */

const notice = /^Pane is dead(?: \(signal (\w+),)?/;

export function withoutNotice(lines: string[]): string[] {
  return lines.filter((line) => !notice.test(line));
}

/** Before tmux 3.3, nothing else tells which signal ended the process. */
export function signalInNotice(lines: string[]): string | undefined {
  return notice.exec(lines.at(-1) ?? "")?.[1];
}
