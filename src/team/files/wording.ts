/** What agents and people are told of each other's files. */
import { disarm } from "../../delivery/frame.ts";
import { RefusedError } from "../../errors.ts";
import { asFlag } from "../../text/as-flag.ts";
import { oneLine } from "../../text/escape.ts";

/** Keeps a refusal well within what every host passes on whole. */
const pathsShownMax = 20;
const pathCharactersMax = 200;
const ownersShownMax = 5;

/** An edit, or a git command that throws changes away. */
export type Action = "edit" | "discard";

/** A file or folder that is someone's. */
export interface Owned {
  name: string;
  path: string;
  how: "edited" | "held";
  task?: string | null;
  /** The task's first words. */
  title?: string;
}

export function listed(paths: string[], max = pathsShownMax): string {
  const shown = paths
    .slice(0, max)
    .map((path) => (path.length > pathCharactersMax ? `…${path.slice(-pathCharactersMax).toWellFormed()}` : path));
  return oneLine(shown.join(", ")) + (paths.length > max ? ` and ${paths.length - max} more` : "");
}

/** A phrase for each owner: `bob holds src, for task 7k2m9xq4b1zt ("Fix the parser")`. */
function whoHas(owned: Owned[]): string[] {
  const groups = [...Map.groupBy(owned, ({ name, how, task }) => `${name} ${how} ${task}`).values()];
  const shown = groups.slice(0, ownersShownMax);
  const phrases = shown.map((group) => {
    const { name, how, task, title } = group[0] as Owned;
    const paths = listed([...new Set(group.map(({ path }) => path))].sort(), Math.ceil(pathsShownMax / shown.length));
    const purpose = task ? `, for task ${task}${title ? ` ("${title}")` : ""}` : "";
    return oneLine(`${name} ${how === "held" ? "holds" : "has uncommitted changes in"} ${paths}${purpose}`);
  });
  return groups.length > shown.length ? [...phrases, "others have more"] : phrases;
}

export function taken(owned: Owned[]): RefusedError {
  return new RefusedError(whoHas(owned).join("; "), {
    hint: `ask for it: belay send ${owned[0]?.name} "…". A person can free it: belay files release PATH`,
  });
}

interface Refusal {
  action: Action;
  owned: Owned[];
  /** Trying again will not help. */
  firm: boolean;
  /** The refused agent, and how it runs Belay. */
  me: string;
  belay: string;
}

/** All that a model needs, since its rules say nothing of files. */
export function refusalText({ action, owned, firm, me, belay }: Refusal): string {
  const owner = oneLine(owned[0]?.name ?? "");
  const what = action === "edit" ? "this edit" : "this command, since it would throw away a teammate's work";
  const instead = action === "edit" ? "Or work on other files meanwhile." : "Or name only your own files in it.";
  const next = firm
    ? `It stays refused until they commit their changes or release the files, so do not get round it with another tool or command.`
    : "If it cannot wait, try again: it will go through, and they will be told.";
  return disarm(
    [
      `Belay stopped ${what}. Nothing was changed.`,
      ...whoHas(owned).map((phrase) => `${phrase}.`),
      `Ask first: ${belay} send ${owner} "YOUR QUESTION" ${asFlag(me)}`,
      `${instead} ${next}`,
      `An owner frees a file with: ${belay} files release PATH`,
    ].join("\n"),
  );
}

export function crossedNews(by: string, action: Action, paths: string[]): string {
  const did = action === "edit" ? "is editing" : "is running a git command that throws away your changes in";
  const where = action === "edit" ? ", where you have uncommitted changes" : "";
  return `${by} was warned, and ${did} ${listed(paths)}${where}. Read what is there before you go on. No reply is needed.`;
}

export function releasedNews(by: string, paths: string[]): string {
  return `${by} has released your files at ${listed(paths)}, so others may now edit them. No reply is needed.`;
}
