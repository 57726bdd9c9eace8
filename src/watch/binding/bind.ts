import { env } from "../../env.ts";
import { RefusedError, UsageError } from "../../errors.ts";
import { hosts } from "../../hosts/hosts.ts";
import type { HostName } from "../../hosts/profile.ts";
import { formatIdentity, type Identity } from "../../process/identity.ts";
import { ownRealm } from "../../process/read.ts";
import { withRecords } from "../../reap/records.ts";
import { realPath } from "../../runtime/files.ts";
import { quoted } from "../../text/escape.ts";
import { findOwner, type Owner, type OwnerChoice } from "./owner.ts";
import { likelySessions, statedSession } from "./session.ts";

export interface BindingRequest {
  host?: HostName;
  session?: string;
  project?: string;
  owner?: OwnerChoice;
}

export interface Binding {
  host?: HostName;
  /** Only an id that was stated. One that was guessed from a folder shows in `instance`, and nowhere else. */
  session?: string;
  project: string;
  /** Missing for a service. */
  owner?: Identity;
  /** `<session>.<pid>`, or null for a service. */
  instance: string | null;
  /** Equal for two watchers exactly when they are the same instance. */
  key: string;
}

function projectFolder(typed = "."): string {
  const folder = realPath(`${typed}/`);
  if (folder) return folder;
  throw new UsageError(`the project ${quoted(typed, 200)} is not a folder`, {
    hint: "give --project the folder that the agent works in",
  });
}

function instanceOf({ kind, identity, host }: Owner, label: string | undefined): Pick<Binding, "instance" | "key"> {
  if (!identity) return { instance: null, key: `service ${ownRealm()?.boot} ${label ?? ""}` };
  if (kind === "sandbox" && host) {
    // Each launch gets a new sandbox, so only what the host passes in can tell a relaunch from a stranger.
    const pid = /^\d{1,10}$/.exec(env(hosts[host].process.pidVariable ?? "") ?? "")?.[0] ?? identity.pid;
    return { instance: `${label}.${pid}`, key: `sandbox ${host} ${pid} ${label}` };
  }
  const session = label ?? host ?? "shell";
  return { instance: `${session}.${identity.pid}`, key: `${formatIdentity(identity)} ${session}` };
}

/** Finds this watcher's owner and session, and records it. `record` is missing where the private store is closed. */
export async function bind(name: string, request: BindingRequest): Promise<{ binding: Binding; record?: number }> {
  const project = projectFolder(request.project);
  const owner = await findOwner({ ...request, project });
  const { host, identity } = owner;
  const session = request.session || statedSession(owner);
  if (owner.kind === "sandbox" && host && !session) {
    throw new RefusedError(`no ${host} can be seen from this sandbox, and no session id says whose watcher this is`, {
      hint: "add --session ID",
    });
  }
  const likely = session ? [] : likelySessions(owner, project);
  const bound = (label?: string): Binding => ({ host, session, project, owner: identity, ...instanceOf(owner, label) });
  const recorded = await withRecords((records) =>
    // One transaction, so that two fresh sessions that start together cannot pick the same folder.
    records.atomically(() => {
      const label = session ?? (host && identity && records.labelFor(identity, likely));
      const binding = bound(label);
      return { binding, record: records.open({ ...binding, name, session: label ?? host }) };
    }),
  );
  // With nowhere to remember a guess, a relaunch could guess otherwise, so the guess stays out of the key.
  return recorded ?? { binding: { ...bound(session ?? likely[0]), key: bound(session).key } };
}
