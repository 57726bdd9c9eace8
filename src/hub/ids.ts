/** No `i`, `l`, `o` or `u`, which people and models misread. */
const alphabet = "0123456789abcdefghjkmnpqrstvwxyz";

/** 60 random bits, which machines can draw without asking each other. */
export function newMessageId(): string {
  let id = "";
  for (const byte of crypto.getRandomValues(new Uint8Array(12))) id += alphabet[byte % 32];
  return id;
}

/** A random whole number that SQLite and JavaScript both hold exactly. Unique, but no secret. */
export function newNumber(): number {
  return Math.floor(Math.random() * 2 ** 52) + 1;
}
