import { TooLargeError, UsageError } from "../errors.ts";
import type { Draft } from "./hub.ts";
import { bodyBytesMax, keyCharactersMax } from "./limits.ts";

export function bodyTooLarge(): TooLargeError {
  return new TooLargeError("the message is over the limit of 1 MiB", { hint: "put it in a file, and send the path" });
}

export function bodyNotText(): UsageError {
  return new UsageError("the message is not UTF-8 text", { hint: "convert it with iconv, or send the file's path" });
}

function bodyEmpty(): UsageError {
  return new UsageError("the message is empty", { hint: "give the text after the recipient, or on standard input" });
}

export function checkDraft({ body, key }: Draft): void {
  // A character takes three bytes at most.
  if (3 * body.length > bodyBytesMax && new TextEncoder().encode(body).length > bodyBytesMax) throw bodyTooLarge();
  if (body.trim() === "") throw bodyEmpty();
  if (!body.isWellFormed()) throw bodyNotText();
  checkKey(key);
}

export function checkKey(key: string | undefined): void {
  if (key !== undefined && key.length > keyCharactersMax) {
    throw new UsageError(`the key is over ${keyCharactersMax} characters`, { hint: "use a hash of it instead" });
  }
}
