import type { LocalAgent } from "../agents/local.ts";
import type { Tokens } from "../hosts/transcript-profile.ts";
import type { Member } from "../hub/hub.ts";
import type { Wait } from "../hub/owed/waits.ts";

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
  /** Its record, if it runs or ran on this machine. */
  record?: LocalAgent;
  /** The way to what holds it up, nearest first, and that as a sentence. Missing if it waits for nobody. */
  waitsFor?: Wait[];
  waiting?: string;
  /** Only after `withTokens`. */
  tokens?: Tokens | null;
}
