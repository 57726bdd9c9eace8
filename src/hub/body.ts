import { log } from "../log.ts";
import { isTerminal, readStdin } from "../runtime/stdio.ts";
import { bodyNotText, bodyTooLarge } from "./draft.ts";
import { bodyBytesMax } from "./limits.ts";

/** A message's body: the words given, else standard input exactly as it comes. */
export async function readBody(words: string[]): Promise<string> {
  if (words.length > 0) return words.join(" ");
  if (isTerminal(0)) await log.info("type the message, then Ctrl-D");
  const bytes = readStdin(bodyBytesMax);
  if (!bytes) throw bodyTooLarge();
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw bodyNotText();
  }
}
