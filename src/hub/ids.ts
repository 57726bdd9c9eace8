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

/** For a message that must get the same id every time, and on every machine. `digest` is in hex. */
export function messageIdOf(digest: string): string {
  return spell(Buffer.from(digest, "hex").subarray(0, idCharacters));
}

/** A random whole number that SQLite and JavaScript both hold exactly. Unique, but no secret. */
export function newNumber(): number {
  return Math.floor(Math.random() * 2 ** 52) + 1;
}
