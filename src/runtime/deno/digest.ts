import { createHash } from "node:crypto";

/** MD5 in hex, which is enough to notice change. */
export function digest(text: string): string {
  return createHash("md5").update(text).digest("hex");
}
