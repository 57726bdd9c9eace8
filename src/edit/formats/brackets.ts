/** Edits to a comma-separated collection in brackets, which JSON, TOML and YAML all have. */
import { addLines, cut, indentAt, lineBreak, lineStart, type Span, splice } from "./text.ts";

export interface Brackets {
  /** With the brackets. */
  span: Span;
  items: Span[];
}

/** The comma in a gap between items, which otherwise holds only space and comments. */
function commaIn(text: string, [start, end]: Span): number | undefined {
  const tokens = text.slice(start, end).matchAll(/\/\/.*|#.*|\/\*[\s\S]*?\*\/|,/g);
  const comma = [...tokens].find(([token]) => token === ",");
  return comma && start + comma.index;
}

/** `lines` is the item laid out over lines, for a collection that is; `inline` is for one that is not. */
export function addItem(
  text: string,
  { span, items }: Brackets,
  inline: string,
  lines = [inline],
  step = "  ",
): string {
  const close = span[1] - 1;
  const last = items.at(-1);
  const end = last?.[1] ?? span[0] + 1;
  const closingLine = lineStart(text, close);
  if (closingLine <= end || text.slice(closingLine, close).trim()) {
    return splice(text, [end, end], last ? `, ${inline}` : inline);
  }
  const indent = last ? indentAt(text, last[0]) : indentAt(text, close) + step;
  const trailingComma = commaIn(text, [end, close]) !== undefined;
  const item = lines.map((line) => indent + line).join(lineBreak(text)) + (trailingComma ? "," : "");
  return splice(addLines(text, closingLine, [item]), [end, end], last && !trailingComma ? "," : "");
}

export function removeItem(text: string, { span, items }: Brackets, index: number): string {
  const [start, end] = items[index] as Span;
  const before: Span = [items[index - 1]?.[1] ?? span[0] + 1, start];
  const after: Span = [end, items[index + 1]?.[0] ?? span[1] - 1];
  if (items.length === 1 && /^[\s,]*$/.test(text.slice(...before) + text.slice(...after))) {
    return splice(text, [before[0], after[1]]);
  }
  if (index > 0 && /^, *$/.test(text.slice(...before))) return splice(text, [before[0], end]);
  const next = commaIn(text, after);
  if (next !== undefined) return cut(splice(text, [next, next + 1]), [start, end]);
  const previous = commaIn(text, before);
  const rest = cut(text, [start, end]);
  return previous === undefined ? rest : splice(rest, [previous, previous + 1]);
}
