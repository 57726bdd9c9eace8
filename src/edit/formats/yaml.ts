import { isCollection, isMap, isNode, isPair, parseDocument, stringify, type YAMLMap, type YAMLSeq } from "yaml";
import { errorMessage } from "../../errors.ts";
import { addItem, type Brackets, removeItem } from "./brackets.ts";
import { type Format, type Path, Unreadable, unusualLayout } from "./format.ts";
import { addLines, cut, lineStart, type Span, splice } from "./text.ts";

type Collection = YAMLMap | YAMLSeq;

/** To its last character, without the comments and blank lines that the parser counts as part of a block. */
function spanOf(item: unknown): Span {
  if (isPair(item)) return [spanOf(item.key)[0], spanOf(item.value ?? item.key)[1]];
  const [start = 0, end = 0] = (isNode(item) && item.range) || [];
  return [start, isCollection(item) && !item.flow ? spanOf(item.items.at(-1))[1] : end];
}

const bracketsOf = (node: Collection): Brackets => ({ span: spanOf(node), items: node.items.map(spanOf) });
const nodeAt = (text: string, path: Path): unknown => parseDocument(text).getIn(path, true);
const columnOf = (text: string, node: unknown) => spanOf(node)[0] - lineStart(text, spanOf(node)[0]);

function block(value: unknown, column: number): string[] {
  const lines = stringify(value, { lineWidth: 0 }).trimEnd().split("\n");
  return lines.map((line) => " ".repeat(column) + line);
}

export const yaml: Format = {
  read(text) {
    // Other parsers take a lone carriage return for a line break, and would see settings that this one does not.
    if (/\r(?!\n)/.test(text)) throw new Unreadable("it has lines that end in CR alone, not LF or CRLF");
    const document = parseDocument(text, { logLevel: "error" });
    const [first] = document.errors;
    if (first) throw new Unreadable(first.message.replace(/ at line \d.*/s, ""), first.linePos?.[0].line);
    try {
      return document.toJS() ?? {};
    } catch (error) {
      // Aliases and merges are checked only now.
      throw new Unreadable(errorMessage(error));
    }
  },

  add(text, path, key, value) {
    const node = nodeAt(text, path);
    const entry = key === undefined ? [value] : { [key]: value };
    if (isCollection(node) && !node.flow) return addLines(text, spanOf(node)[1], block(entry, columnOf(text, node)));
    if (path.length === 0 && !isCollection(node)) return addLines(text, text.length, block(entry, 0));
    const parent = path.length > 0 && nodeAt(text, path.slice(0, -1));
    // `hooks:`, `hooks: null` and `hooks: {}` all become a block.
    if (
      isMap(parent) &&
      !parent.flow &&
      isNode(node) &&
      /^(|~|null|\{ *\}|\[ *\])$/i.test(text.slice(...spanOf(node)))
    ) {
      const [start, end] = spanOf(node);
      const emptied: Span = [start < end && text[start - 1] === " " ? start - 1 : start, end];
      return splice(addLines(text, end, block(entry, columnOf(text, parent) + 2)), emptied);
    }
    if (!isCollection(node)) throw unusualLayout(path);
    return addItem(
      text,
      bracketsOf(node),
      (key === undefined ? "" : `${JSON.stringify(key)}: `) + JSON.stringify(value),
    );
  },

  remove(text, path) {
    const parent = nodeAt(text, path.slice(0, -1));
    if (!isCollection(parent)) throw unusualLayout(path);
    const last = path.at(-1);
    const index = isMap(parent) ? parent.items.findIndex(({ key }) => String(key) === last) : (last as number);
    if (parent.flow) return removeItem(text, bracketsOf(parent), index);
    const [start, end] = spanOf(parent.items[index]);
    return cut(text, [isMap(parent) ? start : text.lastIndexOf("-", start), end]);
  },
};
