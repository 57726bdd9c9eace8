import { oneLine } from "../text/escape.ts";
import type { Membership, Receipt } from "./hub.ts";

/** `pending for bob, cy; seen by dee`. */
export function formatReceipts(receipts: Receipt[]): string {
  const words = { pending: "pending for", delivered: "delivered to", seen: "seen by" };
  const groups = [...Map.groupBy(receipts, ({ state }) => state)];
  const parts = groups.map(([state, group]) => `${words[state]} ${group.map(({ name }) => name).join(", ")}`);
  return oneLine(parts.join("; ")) || "owed to nobody";
}

export function formatMembership({ name, human, notify, rooms }: Membership): string {
  const list = rooms.map((room) => (room.notify === "all" ? room.name : `${room.name} (mentions)`)).join(", ");
  const usual = notify === "all" ? "" : "; rooms deliver only mentions by default";
  return oneLine(`${name}${human ? " (person)" : ""} is in ${list || "no rooms"}${usual}`);
}

export function formatMarks(marks: (Receipt & { id: string })[]): string {
  return marks.map(({ id, state }) => oneLine(`${id} ${state}`)).join("\n");
}
