/** The manifest and logs that some fleets keep under the name of each Hermes's tmux session. */

import { parse } from "jsonc-parser";
import * as v from "valibot";
import { orUndefined } from "../../errors.ts";
import { nodeFs, readText } from "../../runtime/files.ts";
import { tailOf } from "../../runtime/long-file.ts";
import { hostFolder } from "../folder.ts";
import { plainId } from "../process-profile.ts";
import type { Environment } from "../screen-profile.ts";

/** A task further back than this in a log is too old to be the current one. */
const logBytesMax = 4 * 1024 * 1024;

const Manifest = v.object({ session_id: v.nullish(v.string()), id: v.nullish(v.string()) });

function conversationIn(file: string): string | undefined {
  const manifest = v.parse(Manifest, parse(readText(file) ?? "{}"));
  return plainId(manifest.session_id?.trim() || manifest.id?.trim());
}

function taskIn(folder: string, session: string): string | undefined {
  const { readdirSync, statSync } = nodeFs();
  // A date may follow the name, but `work-2.log` is another session's.
  const [newest] = readdirSync(folder)
    .filter((name) => name.startsWith(session) && /^([-_.]\d{4}[\dT_-]*)?(\.\w+)?$/.test(name.slice(session.length)))
    .map((name) => ({ file: `${folder}/${name}`, status: statSync(`${folder}/${name}`) }))
    .filter(({ status }) => status.isFile())
    .sort((a, b) => b.status.mtimeMs - a.status.mtimeMs);
  const tasks = newest
    ? [...tailOf(newest.file, logBytesMax).matchAll(/(?<![\w-])(?:task|prompt):[^\S\r\n]*(\S.*)/gi)]
    : [];
  const task = tasks.at(-1)?.[1];
  return task && process.getBuiltinModule("node:util").stripVTControlCharacters(task).trim();
}

/** These files are optional and not ours, so a missing or broken one only means that nothing is known. */
export function hermesNotes(session: string, environment: Environment) {
  if (session.includes("/")) return {};
  const home = hostFolder("HERMES_HOME", ".hermes", environment);
  return {
    conversation: orUndefined(() => conversationIn(`${home}/sessions/${session}/manifest.json`)),
    task: orUndefined(() => taskIn(`${home}/logs`, session)),
  };
}
