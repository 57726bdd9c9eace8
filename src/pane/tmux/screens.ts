import { pidOf } from "../../process/identity.ts";
import { readProcess, readStatus } from "../../process/read.ts";
import { observe } from "./observe.ts";

interface Placed {
  process: string | null;
  socket: string | null;
  pane: string | null;
}

/** The screens of those agents that have their pane's terminal, with one call of tmux for each server. */
export async function screensOf<Agent extends Placed>(agents: Agent[]) {
  const servers = Map.groupBy(agents, ({ socket, pane }) => pane && socket);
  const seen = [...servers].map(async ([socket, placed]) => {
    if (!socket) return [];
    const ids = placed.map(({ pane }) => pane as string);
    const { panes } = await observe(({ id, exit }) => !exit && ids.includes(id), ids, socket);
    return placed.flatMap((agent) => {
      const [pane, process] = [panes.find(({ id }) => id === agent.pane), readProcess(pidOf(agent.process))];
      // What runs in an editor's terminal, or under another agent, has the pane's variables but not its screen.
      return pane && process && process.pgid === readStatus(pane.pid)?.foregroundPgid ? [{ agent, pane, process }] : [];
    });
  });
  return (await Promise.all(seen)).flat();
}
