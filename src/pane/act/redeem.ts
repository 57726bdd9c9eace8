/** `belay pane launch`: the other end of a ticket, which runs in the pane. */

import { BelayError, errorMessage, UnknownError } from "../../errors.ts";
import type { Environment } from "../../hosts/screen-profile.ts";
import { findProgram } from "../../process/find-program.ts";
import { formatIdentity, identify } from "../../process/identity.ts";
import { replaceProcess } from "../../runtime/exec.ts";
import { writeAll } from "../../runtime/stdio.ts";
import { openPrivateStore } from "../../store/private.ts";
import { wallMs } from "../../time.ts";
import { redirectTo } from "../agents/output.ts";
import { type Command, paneVariables, ticketMsMax } from "./ticket.ts";

/** Undoes what a killed program leaves on (second screen, mouse, focus, paste and key reports), and clears. */
const freshTerminal =
  "\x1b[?1049l\x1b[?1000;1002;1003;1004;1006;2004l\x1b[>4m\x1b[r\x1b[m\x1b[?25h\x1b]2;\x07\x1b[H\x1b[2J";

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
  const row = await db.write(() => {
    const sql = "SELECT command FROM pane_tickets WHERE id = ? AND command NOT NULL AND at > ?";
    const found = db.get<{ command: string }>(sql, id, wallMs() - ticketMsMax);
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
    await reopened.write(() =>
      reopened.run("UPDATE pane_tickets SET failure = ? WHERE id = ?", errorMessage(error), id),
    );
    reopened.close();
    throw error;
  }
}
