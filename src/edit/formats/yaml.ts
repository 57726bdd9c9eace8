import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  Lexer,
  parseDocument,
  stringify,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { errorMessage } from "../../errors.ts";
import { addItem, type Brackets, removeItem } from "./brackets.ts";
import { type Format, type Path, Unreadable, unusualLayout } from "./format.ts";
import { addLines, cut, lineNumber, lineStart, type Span, splice } from "./text.ts";

type Collection = YAMLMap | YAMLSeq;

/** About 7,000 lines of settings. The parser can take 3 KB for each token. */
export const yamlTokensMax = 50_000;

function refuseLong(text: string): void {
  if (new Lexer().lex(text).drop(yamlTokensMax).next().done) return;
  throw new Unreadable(`it has more than ${yamlTokensMax.toLocaleString("en")} YAML tokens`);
}

/** The parser's own check for repeated keys compares each with every other. */
const parse = (text: string) => parseDocument(text, { logLevel: "error", uniqueKeys: false });

function refuseRepeatedKeys(text: string, document: Document): void {
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const key of items.map((pair) => pair.key).filter(isScalar)) {
        if (seen.has(key.value)) throw new Unreadable("Map keys must be unique", lineNumber(text, spanOf(key)[0]));
        seen.add(key.value);
      }
    },
  });
}

/** To its last character, without the comments and blank lines that the parser counts as part of a block. */
function spanOf(item: unknown): Span {
  if (isPair(item)) return [spanOf(item.key)[0], spanOf(item.value ?? item.key)[1]];
  const [start = 0, end = 0] = (isNode(item) && item.range) || [];
  return [start, isCollection(item) && !item.flow ? spanOf(item.items.at(-1))[1] : end];
}

const bracketsOf = (node: Collection): Brackets => ({ span: spanOf(node), items: node.items.map(spanOf) });
const nodeAt = (text: string, path: Path): unknown => parse(text).getIn(path, true);
const columnOf = (text: string, node: unknown) => spanOf(node)[0] - lineStart(text, spanOf(node)[0]);

function block(value: unknown, column: number): string[] {
  const lines = stringify(value, { lineWidth: 0 }).trimEnd().split("\n");
  return lines.map((line) => " ".repeat(column) + line);
}

export const yaml: Format = {
  read(text) {
    refuseLong(text);
    // Other parsers take a lone carriage return for a line break, and would see settings that this one does not.
    if (/\r(?!\n)/.test(text)) throw new Unreadable("it has lines that end in CR alone, not LF or CRLF");
    const document = parse(text);
    const [first] = document.errors;
    if (first) throw new Unreadable(first.message.replace(/ at line \d.*/s, ""), first.linePos?.[0].line);
    refuseRepeatedKeys(text, document);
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
