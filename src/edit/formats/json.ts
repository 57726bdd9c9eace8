import { type Node, type ParseError, parse, parseTree, printParseErrorCode } from "jsonc-parser";
import { addItem, type Brackets, removeItem } from "./brackets.ts";
import { type Format, type Path, Unreadable, unusualLayout } from "./format.ts";
import { addLines, indentAt, lineBreak, lineNumber, type Span, splice } from "./text.ts";

const spanOf = ({ offset, length }: Node): Span => [offset, offset + length];
const bracketsOf = (node: Node): Brackets => ({ span: spanOf(node), items: (node.children ?? []).map(spanOf) });

/** Of two equal keys, the hosts take the last. */
function indexOf({ children = [] }: Node, key: string | number): number {
  return typeof key === "number" ? key : children.findLastIndex((pair) => pair.children?.[0]?.value === key);
}

function collectionAt(text: string, path: Path): Node {
  let node = parseTree(text);
  for (const key of path) {
    const child = node?.children?.[indexOf(node, key)];
    node = child?.type === "property" ? child.children?.[1] : child;
  }
  if (!node?.children) throw unusualLayout(path);
  return node;
}

/** JSON, with comments. */
export const json: Format = {
  read(text) {
    const errors: ParseError[] = [];
    const data: unknown = parse(text, errors, { allowEmptyContent: true });
    const [first] = errors;
    if (!first) return data === undefined ? {} : data;
    const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
    throw new Unreadable(problem.toLowerCase(), lineNumber(text, first.offset));
  },

  add(text, path, key, value) {
    const source = parseTree(text) ? text : addLines(text, text.length, ["{}"]);
    const step = /^[ \t]+(?=")/m.exec(source)?.[0] ?? "  ";
    const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
    const node = collectionAt(source, path);
    const [start, end] = spanOf(node);
    const opened =
      end - start === 2 ? splice(source, [end - 1, end - 1], lineBreak(source) + indentAt(source, start)) : source;
    const lines = (label + JSON.stringify(value, null, step)).split("\n");
    return addItem(opened, bracketsOf(collectionAt(opened, path)), label + JSON.stringify(value), lines, step);
  },

  remove(text, path) {
    const parent = collectionAt(text, path.slice(0, -1));
    return removeItem(text, bracketsOf(parent), indexOf(parent, path.at(-1) as string | number));
  },
};
