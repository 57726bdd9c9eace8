/** Bodies as the page shows them. */
import { oneLine, safeLines } from "../../text/escape.ts";

/** About a screenful. The rest is fetched only when someone asks for it. */
const previewCharactersMax = 3_000;
const previewLinesMax = 30;

/** About a line of a list. */
const excerptCharactersMax = 140;

/** Controls, and the marks that reorder text, are spelled out as they are in a terminal. */
export function shown(body: string): string {
  return safeLines(body.replaceAll("\r\n", "\n"));
}

export function preview(body: string): { body: string; wholeBytes: number | null } {
  const start = body.slice(0, previewCharactersMax).split("\n", previewLinesMax).join("\n");
  const whole = start.length >= body.trimEnd().length;
  // A cut can fall inside a surrogate pair, or between CR and LF.
  const text = whole ? start : start.replace(/[\ud800-\udbff\r]$/u, "");
  return { body: shown(text.trimEnd()), wholeBytes: whole ? null : Buffer.byteLength(body) };
}

/** The start of a body's first line. */
export function excerpt(body: string): string {
  const text = body.trim();
  const [line = ""] = text.slice(0, excerptCharactersMax).split(/\r?\n/, 1);
  return oneLine(line.toWellFormed().replaceAll("\t", " ")) + (line.length < text.length ? "…" : "");
}
