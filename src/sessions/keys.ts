/** What a command can know about its agent's session, as keys that the hub ties to a name. */
import { env } from "../env.ts";
import { hosts } from "../hosts/hosts.ts";
import { type HostName, hostNames } from "../hosts/profile.ts";

export type SessionIds = Partial<Record<HostName, string>>;

/** The ids in the environment. A nested agent passes on those of the agents above it. */
export function inheritedIds(): SessionIds {
  const ids: SessionIds = {};
  for (const host of hostNames) {
    const { sessionVariable } = hosts[host].process;
    const id = sessionVariable && env(sessionVariable);
    if (id) ids[host] = id;
  }
  return ids;
}

/** In a sandbox nothing says which of several ids is the nearest agent's, so the whole set is one key. */
export function sessionKey(ids: SessionIds): string {
  return hostNames.flatMap((host) => (ids[host] ? `${host}:${ids[host]}` : [])).join(" ");
}

/** `owner` is a stored identity. With an id, the key tells apart two processes that have one conversation open. */
export function ownerKey(owner: string, id?: string): string {
  return id ? `process:${owner} ${id}` : `process:${owner}`;
}
