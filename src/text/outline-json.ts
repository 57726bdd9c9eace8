/** The object itself, and the objects and lists directly in it. */
export const depthMax = 2;

/** In each of those. */
export const membersMax = 256;

const [quote, backslash, comma] = [0x22, 0x5c, 0x2c];
const opens = (byte: number) => byte === 0x7b || byte === 0x5b;
const closes = (byte: number) => byte === 0x7d || byte === 0x5d;

/**
 * JSON text with its deeper collections emptied and its wide ones cut short, so that parsing it makes few values. What
 * is left out is not checked. A text that stops inside a collection gives one that does too.
 */
export function outlineJson(json: Uint8Array): Uint8Array {
  const kept: Uint8Array[] = [];
  const members = [0, 0, 0];
  let keptFrom = 0;
  let depth = 0;
  /** The depth of the collection whose rest is being left out, or 0. */
  let skipping = 0;
  const skipFrom = (at: number) => {
    kept.push(json.subarray(keptFrom, at));
    skipping = depth;
  };
  for (let at = 0; at < json.length; at++) {
    const byte = json[at] as number;
    if (byte === quote) {
      for (at++; at < json.length && json[at] !== quote; at++) if (json[at] === backslash) at++;
    } else if (opens(byte)) {
      depth++;
      if (skipping) continue;
      if (depth > depthMax) skipFrom(at + 1);
      else members[depth] = 1;
    } else if (closes(byte)) {
      if (skipping > 0 && depth === skipping) [keptFrom, skipping] = [at, 0];
      // Whatever follows the outermost one is the parser's to refuse.
      if (--depth <= 0) break;
    } else if (byte === comma && !skipping) {
      members[depth] = (members[depth] as number) + 1;
      if ((members[depth] as number) > membersMax && depth > 0) skipFrom(at);
    }
  }
  if (!skipping) kept.push(json.subarray(keptFrom));
  return kept.length === 1 ? (kept[0] as Uint8Array) : Buffer.concat(kept);
}
