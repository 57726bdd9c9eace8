/** A hook's input and output. A host that never closes the one, or never reads the other, cannot hold it. */
import { orUndefined } from "../errors.ts";
import { type InputLimits, readToEnd } from "../runtime/input.ts";
import { isTerminal, writeWithin } from "../runtime/stdio.ts";
import { outlineJson } from "../text/outline-json.ts";

/** An input holds a tool's whole result, or a whole conversation. */
export const inputLimits: InputLimits = { bytesMax: 64 * 1024 * 1024, waitMs: 3000 };

/** Parsed JSON can take thirty times its size. Of a larger input only the outline is parsed, which has all that is used. */
export const parsedBytesMax = 256 * 1024;

/** A reply fits in an empty pipe, so this is a wait only for a host that has stopped. */
export const outputMsMax = 1000;

function parse(bytes: Uint8Array): object | undefined {
  const text = new TextDecoder().decode(bytes.length > parsedBytesMax ? outlineJson(bytes) : bytes);
  // The parser's own words would copy a prompt into the log.
  const json: unknown = orUndefined(() => JSON.parse(text.trim()));
  if (json && typeof json === "object") return json;
  return text.trim() === "" ? {} : undefined;
}

export function readFromHost(): unknown {
  if (isTerminal(0)) return {};
  let json: object | undefined;
  const isWhole = (bytes: Uint8Array) => {
    // Only a text that ends in a brace is worth parsing.
    if (bytes.findLast((byte) => byte > 0x20) === 0x7d) json = parse(bytes);
    return json !== undefined;
  };
  const bytes = readToEnd(0, "the hook's input", { ...inputLimits, isWhole });
  json ??= parse(bytes);
  if (!json) throw new Error("the hook's input is not a JSON object");
  return json;
}

/** Throws if the host has no room for it, so that mail in it stays pending. */
export function writeToHost(reply: unknown): void {
  writeWithin(1, `${JSON.stringify(reply)}\n`, outputMsMax);
}
