/** A start offset, and an end offset just past the last character. */
export type Span = readonly [start: number, end: number];

export function splice(text: string, [start, end]: Span, insert = ""): string {
  return text.slice(0, start) + insert + text.slice(end);
}

export function lineBreak(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

export function lineStart(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1;
}

/** A fault at the very end is on the last line that has anything on it. */
export function lineNumber(text: string, at: number): number {
  return text.trimEnd().slice(0, at).split("\n").length;
}

/** Where the next line starts. */
function lineEnd(text: string, at: number): number {
  return text.indexOf("\n", at) + 1 || text.length;
}

export function indentAt(text: string, at: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? "";
}

/** Puts lines after the line that holds the character before `end`. */
export function addLines(text: string, end: number, lines: string[]): string {
  const at = end === 0 ? 0 : lineEnd(text, end - 1);
  const opening = at > 0 && text[at - 1] !== "\n" ? [""] : [];
  return splice(text, [at, at], [...opening, ...lines, ""].join(lineBreak(text)));
}

/** Takes out a span, and its line too if nothing else is on it. */
export function cut(text: string, [start, end]: Span): string {
  const [from, to] = [lineStart(text, start), lineEnd(text, end - 1)];
  const alone = (text.slice(from, start) + text.slice(end, to)).trim() === "";
  return splice(text, alone ? [from, to] : [start, end]);
}
