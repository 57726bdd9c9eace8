/** What an argument's definition says of its values. */
import * as v from "valibot";
import type { Arg } from "../cli/command.ts";
import { env } from "../env.ts";
import type { Hub } from "../hub/hub.ts";
import { Name } from "../hub/names.ts";
import { withLocalHub } from "../hub/open.ts";
import { titleOf } from "../hub/tasks/wording.ts";
import { mailDir } from "../paths.ts";
import { exists } from "../runtime/files.ts";
import { oneLine } from "../text/escape.ts";

export interface Completion {
  word: string;
  about: string;
}

type Kind = "member" | "room";

/** By the argument's name. */
const nameKinds: Record<string, Kind[]> = {
  as: ["member"],
  room: ["room"],
  to: ["member", "room"],
  name: ["member", "room"],
};

/** By the argument's `valueHint`. */
const pathKinds: Record<string, string> = { dir: ":folders", file: ":files", path: ":files" };

const Choice = v.object({ type: v.literal("picklist"), options: v.array(v.string()) });

/** A Tab makes no store and waits for no server. */
async function fromStore(look: (hub: Hub) => Promise<Completion[]>): Promise<Completion[]> {
  if (env("BELAY_URL") || !exists(`${mailDir()}/mail.db`)) return [];
  return withLocalHub(look);
}

async function names(hub: Hub, kinds: Kind[]): Promise<Completion[]> {
  const completions: Completion[] = [];
  for (const kind of kinds) {
    for (const { name } of await (kind === "room" ? hub.rooms() : hub.who())) {
      // A sandbox can write any text there, and the shell puts an offer on its command line.
      if (v.is(Name, name) && v.parse(Name, name) === name) completions.push({ word: name, about: kind });
    }
  }
  return completions;
}

async function tasks(hub: Hub): Promise<Completion[]> {
  return (await hub.tasks()).map(({ id, body }) => ({ word: id, about: oneLine(titleOf(body)) }));
}

export async function valuesOf(name: string, arg: Arg): Promise<Completion[]> {
  if (arg.type === "boolean") return [];
  const steps: unknown[] = arg.schema && "pipe" in arg.schema ? (arg.schema.pipe as unknown[]) : [arg.schema];
  const choice = steps.find((step) => v.is(Choice, step));
  if (choice) return choice.options.map((word) => ({ word, about: "" }));
  const path = pathKinds[arg.valueHint ?? ""];
  if (path) return [{ word: path, about: "" }];
  if (arg.valueHint === "task") return fromStore(tasks);
  const kinds = nameKinds[name];
  return kinds ? fromStore((hub) => names(hub, kinds)) : [];
}
