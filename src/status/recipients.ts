/** Tells a sender when its message is not going to be read soon. */
import type { Blocked, BlockedState, Hub } from "../hub/hub.ts";
import { log } from "../log.ts";
import { oneLine } from "../text/escape.ts";

const words: Record<BlockedState, string> = {
  dead: "is dead",
  limited: "is limited",
  failed: "has failed",
  waiting: "is waiting for a person",
};

/** A room's line stays one line, and so does a reason that a sandbox wrote. */
const namedMax = 5;
const reasonCharactersMax = 200;

function warning(blocked: Blocked[]): string {
  const [only] = blocked;
  if (only && blocked.length === 1) {
    const reason = only.reason ? ` (${only.reason.slice(0, reasonCharactersMax).toWellFormed()})` : "";
    return oneLine(`${only.name} ${words[only.state]}${reason}, so its mail waits. See: belay status ${only.name}`);
  }
  const named = blocked.slice(0, namedMax).map(({ name, state }) => `${name} ${words[state]}`);
  const more = blocked.length > namedMax ? `, and ${blocked.length - namedMax} more cannot read now` : "";
  return oneLine(`${named.join(", ")}${more}, so their mail waits. See: belay status`);
}

/** Says what differs from `before`, and gives what to pass next time. The message is stored, so this never fails. */
export async function warnOfBlocked(hub: Hub, { id }: { id: string }, before: Blocked[] = []): Promise<Blocked[]> {
  const blocked = await hub.blocked(id).catch(() => before);
  const fresh = blocked.filter((now) => !before.some(({ name, state }) => name === now.name && state === now.state));
  const freed = before.filter(({ name }) => !blocked.some((now) => now.name === name));
  if (freed.length > 0)
    await log.info(oneLine(freed.map(({ name, state }) => `${name} is no longer ${state}`).join(", ")));
  if (fresh.length > 0) await log.warn(warning(fresh));
  return blocked;
}

/** Warns now, and at each change until `signal` aborts. Never fails: the wait itself says so if the store has gone. */
export async function keepWarning(hub: Hub, sent: { id: string }, signal: AbortSignal): Promise<void> {
  const { changes } = await import("./follow.ts");
  let blocked: Blocked[] = [];
  try {
    for await (const _ of changes(hub, { signal, topic: "states" })) blocked = await warnOfBlocked(hub, sent, blocked);
  } catch {}
}
