/** The one answer to "what is each member doing?", for every command that gives it. */
import type { Hub, Member } from "../hub/hub.ts";

/** What only the machine that runs an agent knows of it. */
export interface Place {
  session: string | null;
  dir: string | null;
  /** The socket of the tmux server that has its pane. */
  socket: string | null;
  pane: string | null;
}

export interface Teammate extends Member {
  place: Place;
  /** It is dead, and a watchdog is going to bring it back. */
  restarting: boolean;
}

const elsewhere: Place = { session: null, dir: null, socket: null, pane: null };

export async function lookAtTeam(hub: Hub, room?: string): Promise<Teammate[]> {
  return (await hub.who(room)).map((member) => ({ ...member, place: elsewhere, restarting: false }));
}
