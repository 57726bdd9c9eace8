/** A body as nodes. Every character stays as it was written: code, mentions and links are only styled. */
import { h } from "./dom.js";
import { sameName } from "./words.js";

/** A fenced block, a code span, a web address, or a mention. */
const notable = /^```[\s\S]*?(?:^```$|(?![\s\S]))|`[^`\n]+`|\bhttps?:\/\/[^\s<>"'`\\]*[\w/=#-]|(?<![\w@])@[\w.-]*\w/gm;

/** A whole body is laid out in pieces of this size, and only those on screen. */
const pieceCharacters = 8_000;

/**
 * @param {string} text
 * @param {string} me
 */
function styled(text, me) {
  if (text.startsWith("```")) {
    const parts = text.split(/(^```$)/m).map((part) => (part === "```" ? h("span", { class: "fence" }, part) : part));
    return h("code", { class: "block" }, ...parts);
  }
  if (text.startsWith("`")) return h("code", {}, text);
  if (text.startsWith("@")) return h("span", { class: sameName(text.slice(1), me) ? "mention me" : "mention" }, text);
  return h("a", { href: text, target: "_blank", rel: "noopener noreferrer" }, text);
}

/**
 * @param {string} body
 * @param {string} me
 */
export function renderBody(body, me) {
  const element = h("div", { class: "body", dir: "auto" });
  let end = 0;
  for (const match of body.matchAll(notable)) {
    element.append(body.slice(end, match.index), styled(match[0], me));
    end = match.index + match[0].length;
  }
  element.append(body.slice(end));
  return element;
}

/** @param {string} body */
export function renderWhole(body) {
  const element = h("div", {
    class: "body whole",
    dir: "auto",
    tabindex: "0",
    role: "group",
    "aria-label": "Whole message",
  });
  for (let start = 0; start < body.length; ) {
    let piece = body.slice(start, start + pieceCharacters);
    const lineEnd = piece.length === pieceCharacters ? piece.lastIndexOf("\n") : -1;
    piece = lineEnd >= 0 ? piece.slice(0, lineEnd + 1) : piece.replace(/(?<=.)[\ud800-\udbff]$/u, "");
    element.append(h("div", {}, piece));
    start += piece.length;
  }
  return element;
}
