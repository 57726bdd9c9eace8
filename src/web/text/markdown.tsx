/** Markdown as elements, from the library's tokens. No string ever becomes markup, and no image is fetched. */
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChild, h } from "preact";
import { useMemo } from "preact/hooks";
import { sameName } from "../../hub/names.ts";
import { me } from "../state/overview.ts";
import { CodeBlock } from "./code.tsx";
import { shown } from "./words.ts";

/** A long report. Parsing blocks the page, so anything longer is shown as plain text. */
const markdownCharactersMax = 100_000;

/** Plain text is laid out in pieces of about this size, and only those on screen. */
const pieces = /[\s\S]{1,8000}[^\n]*\n?/g;

/** A diff that was pasted with no fence would be taken for lists and headings. */
const bareDiff = /^(?:diff --git |--- .*\n\+\+\+ .*\n@@ )/;

interface Source {
  written: string;
  /** The same lines, as they are shown. */
  text: string;
  /** It is only the start of a message. */
  cut: boolean;
  /** How far the search for code blocks has come. */
  at: number;
}

/** Gives a block's lines as they were written, with their carriage returns and controls. */
function exactOf(source: Source, code: string): () => string {
  const found = source.text.indexOf(`\n${code}\n`, source.at);
  if (found < 0) return () => code;
  source.at = found + code.length + 1;
  return () => {
    const first = source.text.slice(0, found).split("\n").length;
    const lines = source.written.split(/(?<=\n)/).slice(first, first + code.split("\n").length);
    // A patch needs its last line break, and a command should not run as it is pasted.
    return lines.length > 1 ? lines.join("") : lines.join("").replace(/\r?\n$/, "");
  };
}

function withMentions(text: string): ComponentChild {
  return text.split(/((?<![\p{L}\p{N}_@])@[\w.-]*\w)/u).map((part, index) => {
    if (index % 2 === 0) return part;
    return h("span", { class: sameName(part.slice(1), me.peek()) ? "mention me" : "mention" }, part);
  });
}

function link(href: string, label: ComponentChild, raw: string): ComponentChild {
  if (!/^(?:https?:\/\/|mailto:)/i.test(href)) return raw;
  return h("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, label);
}

/** The library drops the cells for which a table has no column, as when code in a cell has a bar. */
function losesCells({ raw, header }: Tokens.Table): boolean {
  const cellsIn = (line: string) =>
    line
      .replace(/\\./g, "_")
      .trim()
      .replace(/^\||\|$/g, "")
      .split("|");
  return raw.split("\n").some((line) => cellsIn(line).length > header.length);
}

function draw(token: MarkedToken, source: Source): ComponentChild {
  const inner = (tokens: Token[] = []) => tokens.map((it) => draw(it as MarkedToken, source));
  switch (token.type) {
    case "space":
    case "checkbox":
      return null;
    case "paragraph":
      return <p dir="auto">{inner(token.tokens)}</p>;
    case "heading":
      // The page has the first two levels.
      return h(`h${Math.min(token.depth + 2, 6)}`, { dir: "auto" }, inner(token.tokens));
    case "code": {
      const language = token.lang?.split(/\s/)[0]?.toLowerCase() || (bareDiff.test(token.text) ? "diff" : "");
      return (
        <CodeBlock text={token.text} language={language} exact={source.cut ? undefined : exactOf(source, token.text)} />
      );
    }
    case "codespan":
      return <code dir="ltr">{token.text}</code>;
    case "list":
      return h(token.ordered ? "ol" : "ul", { dir: "auto", start: token.start || undefined }, inner(token.items));
    case "list_item":
      return (
        <li>
          {token.task && (token.checked ? "☑ " : "☐ ")}
          {inner(token.tokens)}
        </li>
      );
    case "table": {
      if (losesCells(token)) return <div class="plain">{token.raw}</div>;
      const row = (tag: string, cells: typeof token.header) =>
        h("tr", {}, ...cells.map((cell) => h(tag, { class: cell.align ?? undefined }, inner(cell.tokens))));
      return (
        <div class="table" tabIndex={0}>
          <table>
            <thead>{row("th", token.header)}</thead>
            <tbody>{token.rows.map((cells) => row("td", cells))}</tbody>
          </table>
        </div>
      );
    }
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, {}, inner(token.tokens));
    case "br":
    case "hr":
      return h(token.type, {});
    case "link":
      return link(token.href, inner(token.tokens), token.raw);
    case "image":
      return link(token.href, `Image: ${token.text || token.href}`, token.raw);
    case "text":
      return token.tokens ? inner(token.tokens) : withMentions(token.text);
    case "escape":
      return token.text;
    default:
      return <span class="raw">{token.raw}</span>;
  }
}

export function PlainText({ text }: { text: string }) {
  const parts = useMemo(() => shown(text).match(pieces) ?? [], [text]);
  return <div class="body plain">{parts.map((part) => h("div", {}, part))}</div>;
}

function parse(written: string, cut: boolean): ComponentChild {
  if (written.length > markdownCharactersMax) return undefined;
  const text = shown(written);
  if (bareDiff.test(text)) return <CodeBlock text={text} language="diff" exact={cut ? undefined : () => written} />;
  try {
    const source = { written, text, cut, at: 0 };
    return new Lexer({ gfm: true, breaks: true }).lex(text).map((token) => draw(token as MarkedToken, source));
  } catch {
    // It is nested deeper than the stack goes.
    return undefined;
  }
}

export function Markdown({ text, cut = false }: { text: string; cut?: boolean }) {
  const parsed = useMemo(() => parse(text, cut), [text, cut]);
  return parsed ? <div class="body">{parsed}</div> : <PlainText text={text} />;
}
