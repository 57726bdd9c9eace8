import { oneLine } from "../text/escape.ts";
import { shortened } from "../text/shortened.ts";
import type { Member, Membership, Receipt, TrackedMessage } from "./hub.ts";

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

/** Past this, a room's recipients are counted instead of named. */
const namedMax = 50;

/** For a model. */
export function sentLine({ id, to, receipts }: TrackedMessage): string {
  const owed = receipts.length > namedMax ? `owed to ${receipts.length} members` : formatReceipts(receipts);
  return `sent ${id} to ${oneLine(to)}: ${owed}`;
}

/** Keeps one member of very many rooms from filling a tool's result. */
const lineCharactersMax = 1_000;

/** For a model. */
export function memberLine({ name, human, online, listening, unread, rooms, host, state, machine }: Member): string {
  const kind = human ? "person" : state ? `${host}, ${state}` : "agent";
  const presence = (listening ? "listening" : online ? "online" : "offline") + (machine ? ` on ${machine}` : "");
  const line = oneLine(`${name} (${kind}): ${presence}, ${unread} unread, in ${rooms.join(", ") || "no rooms"}`);
  return shortened(line, lineCharactersMax);
}
