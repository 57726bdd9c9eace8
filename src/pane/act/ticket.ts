/**
 * Carries a command into a pane. What tmux or a shell is given names only a ticket, so neither ever parses a flag, a
 * task or a secret: `belay pane launch` takes the command from the private store and turns into it.
 */

import { selfCommand } from "#runtime/self";
import type { Environment } from "../../hosts/screen-profile.ts";
import { stateDir } from "../../paths.ts";
import type { Database } from "../../store/database.ts";
import { wallMs } from "../../time.ts";
import type { Output } from "../agents/output.ts";

/** A ticket whose watchdog died must not start an agent long after. */
export const ticketMsMax = 5 * 60_000;

/** These describe the pane, whatever the terminal was where the command was made. */
export const paneVariables = /^(TMUX|TMUX_PANE|TERM|TERM_PROGRAM|TERM_PROGRAM_VERSION)$/;

export interface Command {
  argv: string[];
  cwd: string;
  /** Undefined for the pane's own. */
  env?: Environment;
  name: string | undefined;
  output?: Output;
}

export interface Ticket {
  /** What to run in the pane. */
  argv: string[];
  /** The stored identity of the process that took it, and why that could not start the command. */
  state(): { process: string | null; failure: string | null };
  [Symbol.asyncDispose](): Promise<void>;
}

export async function issueTicket(db: Database, command: Command): Promise<Ticket> {
  const id = crypto.randomUUID().slice(-12);
  await db.write(() => {
    db.run("DELETE FROM pane_tickets WHERE at < ?", wallMs() - ticketMsMax);
    db.run("INSERT INTO pane_tickets (id, at, command) VALUES (?, ?, ?)", id, wallMs(), JSON.stringify(command));
  });
  return {
    argv: [...selfCommand(), "pane", "launch", stateDir(), id],
    state: () =>
      db.get("SELECT process, failure FROM pane_tickets WHERE id = ?", id) ?? { process: null, failure: null },
    async [Symbol.asyncDispose]() {
      await db.write(() => db.run("DELETE FROM pane_tickets WHERE id = ?", id));
    },
  };
}
