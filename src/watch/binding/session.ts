/** The session half of an instance. */
import * as v from "valibot";
import { env } from "../../env.ts";
import { agentsAmong } from "../../hosts/agents.ts";
import { hosts } from "../../hosts/hosts.ts";
import type { HostName } from "../../hosts/profile.ts";
import { agentFolders } from "../../hosts/working-folder.ts";
import { readTable } from "../../process/table.ts";
import { nodeFs } from "../../runtime/files.ts";
import type { Owner } from "./owner.ts";

/** Hosts' ids are under 40 characters, and an instance has to fit a column. */
const sessionCharactersMax = 128;

export const SessionId = v.pipe(
  v.string(),
  v.trim(),
  v.maxLength(sessionCharactersMax, `a session id has at most ${sessionCharactersMax} characters`),
  v.regex(/^[^\p{C}\p{Zl}\p{Zp}]*$/u, "a session id has no control characters"),
);

/** The session that the host itself names: by its variable, else on the owner's command line. */
export function statedSession({ host, args }: Owner): string | undefined {
  if (!host) return undefined;
  const { sessionVariable, resumeId } = hosts[host].process;
  const variable = v.safeParse(SessionId, sessionVariable && env(sessionVariable));
  return (variable.success && variable.output) || resumeId(args);
}

function sessionsIn(host: HostName, project: string): { id: string; at: number }[] {
  const { sessions } = hosts[host].process;
  if (!sessions) return [];
  const { readdirSync, statSync } = nodeFs();
  try {
    const folder = sessions.folder(project);
    return readdirSync(folder).flatMap((entry) => {
      const stats = statSync(`${folder}/${entry}`, { throwIfNoEntry: false });
      const id = stats && sessions.id(entry, stats.isDirectory());
      return id ? { id, at: stats.mtimeMs } : [];
    });
  } catch {
    // A project has no such folder until its first session.
    return [];
  }
}

/** The project's sessions on disk, newest first, less those that another live agent was told to resume. */
export function likelySessions({ host, identity, args }: Owner, project: string): string[] {
  if (!host || !identity) return [];
  const own = sessionsIn(host, project);
  // The watcher may have been started in a folder below the agent's.
  const home = own.length === 0 && agentFolders(host, identity.pid, args)?.[0];
  const found = home && project.startsWith(`${home}/`) ? sessionsIn(host, home) : own;
  if (found.length === 0) return [];
  const others = agentsAmong(readTable().processes).filter((agent) => agent.host === host);
  const resumed = new Set(others.map((agent) => hosts[host].process.resumeId(agent.args)));
  return found
    .sort((a, b) => b.at - a.at)
    .map(({ id }) => id)
    .filter((id) => !resumed.has(id));
}
