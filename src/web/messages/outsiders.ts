import { mentionsIn, resolveMention } from "../../hub/names.ts";
import { conversationNamed, memberNamed } from "../state/overview.ts";

/** The agents that a post mentions, and that are not in its room. A person is brought in by the mention itself. */
export function outsidersIn(body: string, to: string): string[] {
  if (!body.includes("@")) return [];
  const room = conversationNamed(to);
  if (room?.kind !== "room" || room.removed) return [];
  const mentioned = new Set(mentionsIn(body).flatMap((mention) => resolveMention(mention, memberNamed) ?? []));
  return [...mentioned].filter(({ name, human }) => !human && !room.members.includes(name)).map(({ name }) => name);
}
