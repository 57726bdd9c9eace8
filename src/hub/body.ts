import { TimeoutError, TooLargeError } from "../errors.ts";
import { log } from "../log.ts";
import { readToEnd } from "../runtime/input.ts";
import { poll, pollEvents } from "../runtime/poll.ts";
import { isTerminal } from "../runtime/stdio.ts";
import { bodyNotText, bodyTooLarge } from "./draft.ts";
import { bodyBytesMax } from "./limits.ts";

/** However short the wait for a reply, the program that writes the question needs time to start. */
const inputMsMin = 2000;

function readStdin(waitMs: number): Uint8Array {
  try {
    return readToEnd(0, "standard input", { bytesMax: bodyBytesMax, waitMs: Math.max(waitMs, inputMsMin) });
  } catch (error) {
    if (!(error instanceof TimeoutError)) throw error instanceof TooLargeError ? bodyTooLarge() : error;
    const hint = "give the text as arguments, or from a file, or make --wait longer";
    throw new TimeoutError(`${error.message}, so nothing was sent`, { hint });
  }
}

/** A message's body: the words given, else standard input exactly as it comes. A person may type for any time. */
export async function readBody(words: string[], waitMs = Number.POSITIVE_INFINITY): Promise<string> {
  if (words.length > 0) return words.join(" ");
  const typed = isTerminal(0);
  if (typed) await log.info("type the message, then Ctrl-D");
  const bytes = readStdin(typed ? Number.POSITIVE_INFINITY : waitMs);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw bodyNotText();
  }
}

/** As `readBody`, for a text that may be left out. An agent's shell may hold standard input open and never write. */
export async function readOptionalBody(words: string[]): Promise<string> {
  if (words.length > 0 || isTerminal(0)) return words.join(" ");
  if (poll(0, pollEvents.readable, inputMsMin)) return readBody([]);
  await log.warn(`nothing came on standard input within ${inputMsMin / 1000} s, so there is no text`);
  return "";
}
