/** What the supervisor has to look after, as the private store has it. */
import { orUndefined } from "../../errors.ts";
import { type HostName, hostNames } from "../../hosts/profile.ts";
import { loadRecords, type PaneRecord } from "../../pane/record.ts";
import { covers } from "../../pane/settings.ts";
import { isActive, needsWatching, type Watch, watches } from "../../pane/watchdogs.ts";
import { liveness } from "../../process/identity.ts";
import { readProjects, setupFor } from "../../setup/settings.ts";
import type { Database } from "../../store/database.ts";
import { type Agent, allAgents } from "../record.ts";

export const isHost = (label: string): label is HostName => hostNames.includes(label as HostName);

export interface Team {
  agents: Agent[];
  /** Those of `agents` that are running, as far as is recorded. */
  running: Agent[];
  watched: { watch: Watch; panes: PaneRecord[]; agents: Agent[] }[];
}

export const isInUse = ({ panes, agents }: Team["watched"][number], running: Agent[]) =>
  panes.length > 0 || agents.some((it) => running.includes(it));

export function readTeam(db: Database): Team {
  const projects = orUndefined(readProjects);
  const wanted = watches(db).filter(isActive);
  const records = wanted.length > 0 ? loadRecords(db) : [];
  const all = allAgents(db);
  const watched = wanted.map((watch) => {
    const here = records.filter(({ socket }) => socket === watch.socket);
    const outside = here.filter(({ session }) => !covers(watch.sessions, session));
    const agents = all.filter(({ socket, pane }) => socket === watch.socket && !outside.some((it) => it.pane === pane));
    return { watch, panes: here.filter((it) => !outside.includes(it) && needsWatching(it)), agents };
  });
  const isSetUp = ({ host, session, dir }: Agent) =>
    session ? projects?.[session.project]?.[host] : isHost(host) && dir && setupFor(host, dir);
  // While the settings cannot be read, as when they are being edited, every agent counts as set up.
  const agents = all.filter((agent) => !projects || isSetUp(agent) || watched.some((it) => it.agents.includes(agent)));
  const running = agents.filter(({ observed, process }) => !observed.end && liveness(process) !== "unknown");
  return { agents, running, watched };
}

export const hasWork = ({ running, watched }: Team) =>
  running.length > 0 || watched.some(({ panes }) => panes.length > 0);

/** The processes whose exit is news: each agent's, and any that it runs under in its pane. */
export function processesOf({ running, watched }: Team): Set<string | null> {
  const inPanes = watched.flatMap(({ panes }) =>
    panes.flatMap(({ agent }) => (agent?.down ? [] : (agent?.processes ?? []))),
  );
  return new Set([...running.map(({ process }) => process), ...inPanes]);
}
