import { RefusedError } from "../../errors.ts";
import { type AgentProcess, agentsAmong, mightBeAgent } from "../../hosts/agents.ts";
import type { HostName } from "../../hosts/profile.ts";
import { agentFolders } from "../../hosts/working-folder.ts";
import { identify } from "../../process/identity.ts";
import { readUid, system } from "../../process/read.ts";
import type { Process } from "../../process/source.ts";
import { readTable } from "../../process/table.ts";
import { fitsProject } from "../../project/repository.ts";

const hint = "start the watcher from the agent's own shell, or name the agent with --owner PID (none for a service)";

function isOurs({ pid }: Process): boolean {
  return readUid(pid) === process.getuid?.() && system.sharesNamespace(pid);
}

/** The one agent of `host` in the project, for a watcher that has none above it. Anything less sure is refused. */
export function scanForOwner(host: HostName, project: string): AgentProcess {
  const refuse = (why: string) => new RefusedError(`no ${host} is above this watcher, and ${why}`, { hint });
  const table = readTable();
  if (table.blindSpot) throw refuse(`it cannot look for one: ${table.blindSpot}`);
  const place = ({ pid }: Process, args: string[]) => agentFolders(host, pid, args)?.[0];
  const mayFit = (found: Process, args: string[]) => {
    const folder = place(found, args);
    // One whose folder is hidden may be in the project too, unless it has ended since the table was read.
    return folder === undefined ? identify(found.pid) !== undefined : fitsProject(folder, project);
  };
  const agents = agentsAmong(table.processes).filter(
    (agent) =>
      agent.host === host && agent.role === "session" && isOurs(agent.process) && mayFit(agent.process, agent.args),
  );
  const doubtful = table.processes.filter((found) => mightBeAgent(found, host) && isOurs(found) && mayFit(found, []));
  const pids = [...agents.map((agent) => agent.process), ...doubtful].map(({ pid }) => pid);
  if (pids.length === 0) throw refuse(`none is running in ${project}`);
  if (pids.length > 1) throw refuse(`${pids.length} are running in ${project} (pids ${pids.join(", ")})`);
  const [agent] = agents;
  if (!agent || place(agent.process, agent.args) === undefined) {
    throw refuse(`it cannot be sure that pid ${pids[0]} is one in ${project}`);
  }
  return agent;
}
