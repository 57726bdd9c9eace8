/** The lines of a command that has a frame of its own within a dialog's, if each of `signs` matches a line under it. */
export function framedCommand(lines: string[], signs: RegExp[]): string[] | undefined {
  const dialog = lines.slice(lines.findLastIndex((line) => line.startsWith("│ ╭")));
  const end = dialog.findIndex((line) => line.startsWith("│ ╰"));
  const asks = end > 0 && signs.every((sign) => dialog.slice(end).some((line) => sign.test(line)));
  return asks ? dialog.slice(1, end).map((line) => line.replace(/^│ │|│ │$/g, "")) : undefined;
}
