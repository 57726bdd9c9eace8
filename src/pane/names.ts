import * as v from "valibot";
import { Name } from "../hub/names.ts";

/** For an agent that has no name, the id of its pane will do. */
export const NameOrPane = v.union(
  [v.pipe(v.string(), v.regex(/^%\d+$/)), Name],
  "expected an agent's name, or a pane id such as %3",
);

/** tmux would silently change these characters, and then not find the session again. */
export const SessionName = v.pipe(
  v.string(),
  v.regex(/^[^.:\\$\p{Cc}]+$/u, 'a tmux session cannot have ".", ":", "$" or "\\" in its name'),
);

/** No argument of a program can hold a NUL. */
export const Word = v.pipe(v.string("write it as text, in quotes"), v.excludes("\0", "it has a NUL character"));

/** A role is told again after each compaction, and some hosts cut what a hook adds at 10,000 characters. */
export const roleCharactersMax = 4000;

/** At four bytes each, still under the 128 KiB that Linux allows one argument. */
export const promptCharactersMax = 30_000;

const Text = (charactersMax: number) =>
  v.pipe(
    Word,
    v.transform((text) => text.replaceAll("\r\n", "\n").trim()),
    v.maxLength(charactersMax, `it has at most ${charactersMax} characters: put the rest in a file, and name that`),
  );

export const Role = Text(roleCharactersMax);
export const Prompt = Text(promptCharactersMax);
