import { shortened } from "./shortened.ts";

/** Controls, line and paragraph separators, and the marks that reorder text on a screen. */
const unsafe = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;
const short: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function escapeCharacter(character: string): string {
  return short[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text as one line that cannot control a terminal. */
export function oneLine(text: string): string {
  return text.replace(unsafe, escapeCharacter);
}

/** Undoes `oneLine`, for a text whose own backslashes were doubled first. */
export function fromOneLine(line: string): string {
  return line.replace(/\\(?:[\\nrt]|u[0-9a-f]{4})/g, (escaped) => JSON.parse(`"${escaped}"`));
}

/** As `oneLine`, but keeping line breaks and tabs. */
export function safeLines(text: string): string {
  return text.replace(unsafe, (found) => (found === "\n" || found === "\t" ? found : escapeCharacter(found)));
}

/** JSON that parses back exactly, and is as safe on a terminal as `oneLine`. */
export function jsonLine(value: unknown): string {
  return oneLine(JSON.stringify(value));
}

/** Someone's input, quoted and shortened for an error message. An address in the wrong place loses its secret. */
export function quoted(typed: string, charactersMax = 80): string {
  const text = typed.replace(/^(?=([^\s:@]*))\1:(\/\/)?\S*@/, (_, scheme, slashes) =>
    slashes ? `${scheme}://…@` : "…@",
  );
  return `"${oneLine(shortened(text, charactersMax))}"`;
}
