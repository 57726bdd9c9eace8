import { parse as parseData, TomlError } from "smol-toml";
import { type AST, ParseError, parseTOML } from "toml-eslint-parser";
import { isUnder, type Place, places } from "../../text/toml-place.ts";
import { tomlProblem } from "../../text/toml-problem.ts";
import { addItem, type Brackets, removeItem } from "./brackets.ts";
import { type Format, type Path, Unreadable, unusualLayout } from "./format.ts";
import { addLines, cut, indentAt } from "./text.ts";

/** This parser gives positions, but reads past a missing value, and so blames the wrong line. */
function parse(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: "latest" });
  } catch (error) {
    throw error instanceof ParseError ? new Unreadable(error.message, error.lineNumber) : error;
  }
}

function find(text: string, wanted: (place: Place) => boolean): Place | undefined {
  return [...places(parse(text).body[0].body)].findLast(wanted);
}

function nodeAt(text: string, at: Path): Place["node"] | undefined {
  return find(text, ({ path }) => path.length === at.length && isUnder(path, at))?.node;
}

function bracketsOf(node: AST.TOMLContentNode, path: Path): Brackets {
  if (node.type === "TOMLValue") throw unusualLayout(path);
  return { span: node.range, items: (node.type === "TOMLArray" ? node.elements : node.body).map(({ range }) => range) };
}

/** Belay adds only strings and lists of them, under bare keys, and TOML spells those as JSON does. */
const pair = (key: string, value: unknown) => `${key} = ${JSON.stringify(value)}`;

function addTable(text: string, path: string[], pairs: object): string {
  const lines = [`[${path.join(".")}]`, ...Object.entries(pairs).map(([key, value]) => pair(key, value))];
  return addLines(text, text.length, text ? ["", ...lines] : lines);
}

export const toml: Format = {
  read(text) {
    try {
      return parseData(text, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      throw error instanceof TomlError ? new Unreadable(tomlProblem(text, error), error.line) : error;
    }
  },

  add(text, path, key, value) {
    if (path.length === 0) return addTable(text, [key as string], value as object);
    const node = nodeAt(text, path);
    if (node?.type === "TOMLKeyValue") {
      return addItem(text, bracketsOf(node.value, path), key === undefined ? JSON.stringify(value) : pair(key, value));
    }
    if (key === undefined) throw unusualLayout(path);
    const after = ({ range }: AST.TOMLNode, line: string) =>
      addLines(text, range[1], [indentAt(text, range[0]) + line]);
    if (node) return after(node.body.at(-1) ?? node, pair(key, value));
    // A table that is spelled with dotted keys cannot also have a header.
    const dotted = find(text, (at) => at.node.parent.type === "TOMLTopLevelTable" && isUnder(at.path, path))?.node;
    if (dotted?.type === "TOMLKeyValue") return after(dotted, pair([...path, key].join("."), value));
    return addTable(text, path, { [key]: value });
  },

  remove(text, path) {
    const last = path.at(-1);
    const node = nodeAt(text, typeof last === "number" ? path.slice(0, -1) : path);
    if (node?.type === "TOMLTable") {
      const [start] = node.range;
      const blankLine = /(?<=\n)\r?\n$/.exec(text.slice(Math.max(0, start - 3), start))?.[0] ?? "";
      const emptied = node.body.reduceRight((rest, { range }) => cut(rest, range), text);
      return cut(emptied, [start - blankLine.length, emptied.indexOf("]", node.key.range[1]) + 1]);
    }
    if (!node) throw unusualLayout(path);
    if (typeof last === "number") return removeItem(text, bracketsOf(node.value, path), last);
    const table = path.slice(0, -1);
    const alone = node.parent.type === "TOMLTable" && node.parent.body.length === 1;
    // Its sub-tables keep the table in being, so the header has no job left.
    if (
      alone &&
      find(text, (at) => at.node.type === "TOMLTable" && at.path.length > table.length && isUnder(at.path, table))
    ) {
      return toml.remove(text, table);
    }
    if (node.parent.type !== "TOMLInlineTable") return cut(text, node.range);
    return removeItem(text, bracketsOf(node.parent, path), node.parent.body.indexOf(node));
  },
};
