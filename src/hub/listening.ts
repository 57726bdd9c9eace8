import type { Member } from "./hub.ts";
import { sameName } from "./names.ts";

/** A stream on another machine holds no name here, and wakes no agent here. */
export function isListeningHere(members: Member[], name: string): boolean {
  return members.some((member) => member.listening && !member.remote && sameName(member.name, name));
}
