import { oneLine } from "../text/escape.ts";
import type { Membership, Receipt } from "./hub.ts";

/** `pending for bob, cy; seen by dee`. */
export function formatReceipts(receipts: Receipt[]): string {
  const words = { pending: "pending for", delivered: "delivered to", seen: "seen by" };
  const parts: Partial<typeof words> = {};
  for (const { name, state } of receipts) parts[state] = `${parts[state] ? `${parts[state]},` : words[state]} ${name}`;
  return oneLine(Object.values(parts).join("; ")) || "owed to nobody";
}

export function formatMembership({ name, human, notify, rooms }: Membership): string {
  const list = rooms.map((room) => (room.notify === "all" ? room.name : `${room.name} (mentions)`)).join(", ");
  const usual = notify === "all" ? "" : "; rooms deliver only mentions by default";
  return oneLine(`${name}${human ? " (person)" : ""} is in ${list || "no rooms"}${usual}`);
}

export function formatMarks(marks: (Receipt & { id: string })[]): string {
  return marks.map(({ id, state }) => oneLine(`${id} ${state}`)).join("\n");
}
