import { quote, join as shellJoin } from "shlex";
import { selfCommand } from "#runtime/self";
import { roomOf } from "../agents/naming.ts";
import type { HostName, Mode } from "../hosts/profile.ts";
import { render } from "../hosts/rules.ts";
import { installedProgram } from "../paths.ts";
import { onPath } from "../process/find-program.ts";
import { exists } from "../runtime/files.ts";
import { looking } from "../store/existing.ts";
import { checkMode, modesOf } from "./modes.ts";
import { setupFor } from "./settings.ts";

/** The rules as a session in `folder` would get them, with commands that run there. */
export async function rulesFor(host: HostName, options: { folder: string; mode?: Mode; name?: string }) {
  checkMode(host, options.mode);
  const setup = setupFor(host, options.folder);
  const mode = options.mode ?? setup?.mode ?? modesOf(host)[0];
  const installed = setup && exists(installedProgram());
  const belay = installed ? quote(installedProgram()) : onPath("belay") ? "belay" : shellJoin(selfCommand());
  // The first session settles the room's name. A sandbox cannot open the record of it.
  const room = setup && (await looking(async (db) => db && roomOf(db, setup.project.root)).catch(() => undefined));
  return { host, mode, text: render({ host, mode, belay, name: options.name, room, hooked: setup !== undefined }) };
}
