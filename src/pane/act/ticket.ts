/**
 * Carries a command into a pane. What tmux or a shell is given names only a ticket, so neither ever parses a flag, a
 * task or a secret: `belay pane launch` takes the command from the private store and turns into it.
 */

import { selfCommand } from "#runtime/self";
import { BelayError, errorMessage, UnknownError } from "../../errors.ts";
import type { Environment } from "../../hosts/pane-profile.ts";
import { stateDir } from "../../paths.ts";
import { findProgram } from "../../process/find-program.ts";
import { formatIdentity, identify } from "../../process/identity.ts";
import { replaceProcess } from "../../runtime/exec.ts";
import { writeAll } from "../../runtime/stdio.ts";
import type { Database } from "../../store/database.ts";
import { openPrivateStore } from "../../store/private.ts";
import { type Output, redirectTo } from "../agents/output.ts";

/** A ticket whose watchdog died must not start an agent long after. */
const ticketMsMax = 5 * 60_000;

/** Undoes what a killed program leaves on (second screen, mouse, focus, paste and key reports), and clears. */
const freshTerminal =
  "\x1b[?1049l\x1b[?1000;1002;1003;1004;1006;2004l\x1b[>4m\x1b[r\x1b[m\x1b[?25h\x1b]2;\x07\x1b[H\x1b[2J";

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
  [Symbol.dispose](): void;
}

export function issueTicket(db: Database, command: Command): Ticket {
  const id = crypto.randomUUID().slice(-12);
  db.run("DELETE FROM pane_tickets WHERE at < ?", Date.now() - ticketMsMax);
  db.run("INSERT INTO pane_tickets (id, at, command) VALUES (?, ?, ?)", id, Date.now(), JSON.stringify(command));
  return {
    argv: [...selfCommand(), "pane", "launch", stateDir(), id],
    state: () =>
      db.get("SELECT process, failure FROM pane_tickets WHERE id = ?", id) ?? { process: null, failure: null },
    [Symbol.dispose]: () => db.run("DELETE FROM pane_tickets WHERE id = ?", id),
  };
}

function become({ argv, cwd, env, name, output }: Command): never {
  const own = Object.entries(process.env as Environment);
  const here = Object.fromEntries(own.filter(([variable]) => !env || paneVariables.test(variable)));
  const environment: Environment = {
    ...here,
    ...env,
    PWD: process.getBuiltinModule("node:path").resolve(cwd),
    ...(name && { BELAY_AS: name }),
  };
  const program = findProgram(argv[0] ?? "", environment.PATH, cwd);
  if (!program) throw new BelayError(`cannot find the program ${argv[0]}`);
  process.chdir(cwd);
  writeAll(1, freshTerminal);
  if (output) redirectTo(output);
  return replaceProcess(program, argv, environment);
}

/** Takes the ticket, which works once, and turns this process into its command. */
export async function redeemTicket(state: string, id: string): Promise<never> {
  const db = await openPrivateStore(state);
  const self = identify(process.pid);
  const row = db.write(() => {
    const sql = "SELECT command FROM pane_tickets WHERE id = ? AND command NOT NULL AND at > ?";
    const found = db.get<{ command: string }>(sql, id, Date.now() - ticketMsMax);
    if (found)
      db.run("UPDATE pane_tickets SET command = NULL, process = ? WHERE id = ?", self ? formatIdentity(self) : "", id);
    return found;
  });
  db.close();
  if (!row)
    throw new UnknownError("this launch has been used or has expired", { hint: "See: belay pane restart --help" });
  try {
    return become(JSON.parse(row.command));
  } catch (error) {
    const reopened = await openPrivateStore(state);
    reopened.run("UPDATE pane_tickets SET failure = ? WHERE id = ?", errorMessage(error), id);
    reopened.close();
    throw error;
  }
}
