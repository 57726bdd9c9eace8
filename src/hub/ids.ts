/** No `i`, `l`, `o` or `u`, which people and models misread. */
const alphabet = "0123456789abcdefghjkmnpqrstvwxyz";

const idCharacters = 12;

function spell(bytes: Uint8Array): string {
  let id = "";
  for (const byte of bytes) id += alphabet[byte % 32];
  return id;
}

/** 60 random bits, which machines can draw without asking each other. */
export function newMessageId(): string {
  return spell(crypto.getRandomValues(new Uint8Array(idCharacters)));
}

const sharedCharacters = 4;
let commits = Math.floor(Math.random() * 32 ** sharedCharacters);

/**
 * For the messages of one commit. They start alike, and just after those of this process's last, so that their index
 * grows in one place and has few pages to write. The count starts at random, so they clash no more often than others.
 */
export function newMessageIds(count: number): string[] {
  commits = (commits + 1) % 32 ** sharedCharacters;
  const start = spell(Uint8Array.from({ length: sharedCharacters }, (_, place) => commits >> (5 * place)).reverse());
  const own = idCharacters - sharedCharacters;
  const text = spell(crypto.getRandomValues(new Uint8Array(count * own)));
  return Array.from({ length: count }, (_, index) => start + text.slice(index * own, (index + 1) * own));
}

/** For a message that must get the same id every time, and on every machine. `digest` is in hex. */
export function messageIdOf(digest: string): string {
  return spell(Buffer.from(digest, "hex").subarray(0, idCharacters));
}

/** A random whole number that SQLite and JavaScript both hold exactly. Unique, but no secret. */
export function newNumber(): number {
  return Math.floor(Math.random() * 2 ** 52) + 1;
}
