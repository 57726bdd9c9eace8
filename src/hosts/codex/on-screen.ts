/**
 * Which conversation a Codex shows. It fires no hook when a person leaves one, and for a minute that one still runs
 * what is queued. The screen cannot tell, since a fork has the same text. But Codex holds a lock on each conversation
 * that it has loaded, and puts the name of the one on screen in the terminal's title.
 */
import * as v from "valibot";
import { pidOf } from "../../process/identity.ts";
import { readOpenFiles } from "../../process/read.ts";
import { tailOf } from "../../runtime/long-file.ts";
import type { HostSession } from "../wake-profile.ts";

/** The last several thousand names. */
const indexBytesMax = 1024 * 1024;

const Named = v.pipe(v.string(), v.parseJson(), v.object({ id: v.string(), thread_name: v.string() }));

/** By id. A later line renames. */
function namesIn(home: string): Map<string, string> {
  const lines = tailOf(`${home}/session_index.jsonl`, indexBytesMax).split("\n");
  const entries = lines.map((line) => v.safeParse(Named, line)).flatMap((it) => (it.success ? [it.output] : []));
  return new Map(entries.map(({ id, thread_name }) => [id, thread_name.replace(/\s+/g, " ").trim()]));
}

function loadedBy(owner: string | null): string[] {
  const files = readOpenFiles(pidOf(owner)) ?? [];
  return files.flatMap((file) => /\/thread-writer-locks\/([\w-]+)\.lock$/.exec(file)?.[1] ?? []);
}

/** A title is "ACTIVITY NAME | PROJECT", with a long name cut short. */
function isNamedIn(title: string, name: string): boolean {
  const rest = title.replace(/^([\u2801-\u28ff] |\[.{1,3}\] Action Required \| )/, "");
  const cut = /^(.{20,}?)\.{3} \| /.exec(rest)?.[1];
  return rest.startsWith(`${name} | `) || (cut !== undefined && name.startsWith(cut));
}

/** While it starts the next conversation it shows only its banner and prompt, and the title is still the last one's. */
const isSwitching = (lines: string[]) =>
  lines.some((line) => line.includes(">_ OpenAI Codex")) && !lines.some((line) => /^• | · /.test(line));

export function isOnScreen(
  { id, owner, transcript }: HostSession,
  { title, lines }: { title: string; lines: string[] },
): boolean {
  if (isSwitching(lines)) return false;
  const home = /^(.*)\/sessions\/\d{4}\//.exec(transcript ?? "")?.[1];
  const named = [...(home ? namesIn(home) : [])].filter(([, name]) => isNamedIn(title, name)).map(([each]) => each);
  const loaded = loadedBy(owner);
  // Either sign may be missing: the title can be configured, and a process's files can be hidden.
  const possible = loaded.length === 0 ? named : loaded.filter((each) => named.length === 0 || named.includes(each));
  return possible.length > 0 && possible.every((each) => each === id);
}
