/** MD5 in hex, which is enough to notice change. `node:crypto` is slow to load. */
export function digest(text: string): string {
  return Bun.CryptoHasher.hash("md5", text, "hex");
}
