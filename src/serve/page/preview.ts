/** As much of a body as a list shows. */
import { searchTerms } from "../../hub/local/search.ts";
import { oneLine } from "../../text/escape.ts";
import type { Preview } from "./shapes.ts";

/** About a screenful. The rest is fetched only when someone asks for it. */
const previewCharactersMax = 3_000;
const previewLinesMax = 30;

/** What a search result shows before its first match, and in all. */
const leadCharacters = 120;
const resultCharactersMax = 500;

/** About a line of a list. */
const excerptCharactersMax = 140;

/** A cut can fall inside a surrogate pair, or between CR and LF. */
const trimCut = (text: string) => text.replace(/^[\udc00-\udfff]|[\ud800-\udbff\r]$/gu, "");

export function preview(body: string): Preview {
  const start = body.slice(0, previewCharactersMax).split("\n", previewLinesMax).join("\n");
  if (body.length <= previewCharactersMax && start.length >= body.trimEnd().length) return { body, wholeBytes: null };
  return { body: trimCut(start), wholeBytes: Buffer.byteLength(body) };
}

/** The index takes no notice of accents. Every character keeps its place. */
const unaccented = (text: string) =>
  text.replace(/[\u00c0-\u024f\u1e00-\u1eff]/g, (it) => it.normalize("NFD").charAt(0));

function patternOf(search: string): RegExp {
  const { words, literals } = searchTerms(unaccented(search));
  const phrases = words.map((term) => {
    const phrase = term.match(/[\p{L}\p{N}]+/gu)?.join("[^\\p{L}\\p{N}]{1,20}");
    return `(?<![\\p{L}\\p{N}])${phrase}${term.endsWith("*") ? "" : "(?![\\p{L}\\p{N}])"}`;
  });
  return new RegExp([...phrases, ...literals.map(RegExp.escape)].join("|") || "(?!)", "giu");
}

/** The part of a body around its first match. */
export function searchPreview(body: string, search: string): Preview {
  const pattern = patternOf(search);
  const isShort = body.length <= resultCharactersMax;
  const from = isShort ? 0 : Math.max(0, unaccented(body).search(pattern) - leadCharacters);
  const to = from + resultCharactersMax;
  const part = isShort ? body : `${from > 0 ? "…" : ""}${trimCut(body.slice(from, to))}${to < body.length ? "…" : ""}`;
  return {
    body: part,
    wholeBytes: isShort ? null : Buffer.byteLength(body),
    marks: Array.from(unaccented(part).matchAll(pattern), (match) => [match.index, match.index + match[0].length]),
  };
}

/** The start of a body's first line. */
export function excerpt(body: string): string {
  const text = body.trim();
  const [line = ""] = text.slice(0, excerptCharactersMax).split(/\r?\n/, 1);
  return oneLine(line.toWellFormed().replaceAll("\t", " ")) + (line.length < text.length ? "…" : "");
}
