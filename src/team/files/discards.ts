/** The git commands in a shell script that throw uncommitted work away. What is not understood is left out. */

import { parseArgs } from "node:util";
import { type Command, forEachChild, parse, type SyntaxNode, type WordPart } from "unbash";
import { orUndefined } from "../../errors.ts";
import { expandHome } from "../../paths.ts";
import type { StatusQuery } from "../../project/git.ts";
import { commitOf, repositoryOf } from "../../project/repository.ts";
import { exists, realPath } from "../../runtime/files.ts";
import { absolute } from "./paths.ts";

/** Far longer than any command that a model types, and a bound on the time spent reading it. */
export const scriptCharactersMax = 256 * 1024;

/** Each costs a run of git. */
export const discardsMax = 16;

/** Of `bash -c` inside `bash -c`. */
const shellsMax = 3;

type Kind = "staged" | "unstaged" | "untracked";

export interface Discard extends Required<StatusQuery> {
  /** Of the changes that the query finds, those that are lost. */
  reaches: Kind[];
}

/** An argument whose value is known without running anything. `glob`: the shell expands it. */
type Word = { value: string; glob?: boolean } | undefined;

const tracked: Kind[] = ["staged", "unstaged"];

function isLiteral(part: WordPart): boolean {
  if (part.type === "DoubleQuoted") return part.parts.every(isLiteral);
  return ["Literal", "SingleQuoted", "AnsiCQuoted", "Glob"].includes(part.type);
}

function wordsOf({ name, args }: Command): Word[] {
  return [name, ...args].map((word) => {
    if (word?.type !== "Word") return word && !/[$`'"\\]/.test(word.text) ? { value: word.text } : undefined;
    const { value, parts = [] } = word;
    return parts.every(isLiteral) ? { value, glob: parts.some(({ type }) => type === "Glob") } : undefined;
  });
}

const valued = { type: "string" } as const;

/** Stands for a word that is not known, which no argument can hold. */
const unknown = "\0";

function readArguments(words: Word[], options: Record<string, typeof valued> = {}) {
  const args = words.map((word) => word?.value ?? unknown);
  const { values, tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const end = tokens.find(({ kind }) => kind === "option-terminator")?.index ?? args.length;
  const named = tokens.filter(({ kind }) => kind === "positional").map(({ index }) => index);
  return {
    has: (...flags: string[]) => flags.some((flag) => flag in values),
    /** The words that are no flags, before and after `--`. */
    before: named.filter((index) => index < end).map((index) => words[index]),
    after: named.filter((index) => index > end).map((index) => words[index]),
    divided: end < args.length,
  };
}

/** With no paths, it reaches the whole worktree. */
type Reach = { reaches: Kind[]; paths?: Word[]; untracked?: "normal" } | undefined;

/** Flags with which a command only shows something, asks first, or takes its paths from elsewhere. */
const unclear = ["h", "help", "p", "patch", "pathspec-from-file"];

/** What `git checkout` takes its first word for. A branch wins over a file of the same name. */
function meaningOf(word: Word, folder: string): "branch" | "path" | undefined {
  if (!word?.value) return undefined;
  if (/^\.\.?($|\/)/.test(word.value)) return "path";
  const worktree = repositoryOf(realPath(folder) ?? "/")?.worktree;
  if (worktree && commitOf(worktree, word.value)) return "branch";
  return word.glob || exists(absolute(word.value, folder)) ? "path" : undefined;
}

const verbs: Record<string, (words: Word[], folder: string) => Reach> = {
  reset(words) {
    const { has } = readArguments(words);
    return has("hard") && !has(...unclear) ? { reaches: tracked } : undefined;
  },
  checkout(words, folder) {
    const { has, before, after, divided } = readArguments(words, { b: valued, B: valued, orphan: valued });
    if (has(...unclear)) return undefined;
    if (after.length > 0) return { reaches: before.length > 0 ? tracked : ["unstaged"], paths: after };
    const first = meaningOf(before[0], folder);
    if (has("f", "force") && before.length <= 1 && first !== "path") return { reaches: tracked };
    // Any other commit's name can stay among the paths, where it matches nothing.
    const paths = first === "branch" ? before.slice(1) : before;
    if (divided || paths.length === 0 || has("b", "B", "orphan")) return undefined;
    return { reaches: before.length > 1 ? tracked : ["unstaged"], paths };
  },
  switch(words) {
    const { has } = readArguments(words, { c: valued, C: valued });
    return has("f", "force", "discard-changes") && !has(...unclear) ? { reaches: tracked } : undefined;
  },
  restore(words) {
    const { has, before, after } = readArguments(words, { s: valued, source: valued });
    const paths = [...before, ...after];
    if (has(...unclear) || paths.length === 0 || (has("S", "staged") && !has("W", "worktree"))) return undefined;
    return { reaches: has("S", "staged", "s", "source") ? tracked : ["unstaged"], paths };
  },
  clean(words) {
    const { has, before, after } = readArguments(words);
    if (!has("f", "force") || has(...unclear, "n", "dry-run", "i", "interactive", "X", "e", "exclude"))
      return undefined;
    const paths = [...before, ...after];
    if (paths.length > 0) return { reaches: ["untracked"], paths };
    return { reaches: ["untracked"], paths: [{ value: "." }], untracked: has("d") ? undefined : "normal" };
  },
  stash(words) {
    const [first] = words;
    const verb = words.length === 0 || first?.value.startsWith("-") ? "" : first?.value;
    if (verb !== "" && verb !== "push" && verb !== "save") return undefined;
    const { has, before, after } = readArguments(words.slice(verb ? 1 : 0), { m: valued, message: valued });
    if (has(...unclear)) return undefined;
    const kinds: Kind[] = has("S", "staged") ? ["staged"] : has("k", "keep-index") ? ["unstaged"] : tracked;
    const reaches: Kind[] = has("u", "include-untracked", "a", "all") ? [...kinds, "untracked"] : kinds;
    return { reaches, paths: verb === "save" ? [] : [...before, ...after] };
  },
};

/** The folder is undefined once a `cd` has gone where only running it could tell. */
function moved(folder: string | undefined, to: Word): string | undefined {
  if (!to || to.glob || to.value === "-") return undefined;
  return folder !== undefined || /^[/~]/.test(to.value) ? absolute(to.value, folder ?? "") : undefined;
}

function gitDiscard([first, ...rest]: Word[], folder: string | undefined): Discard | undefined {
  const word = first?.value ?? "";
  if (word === "-C") return gitDiscard(rest.slice(1), moved(folder, rest[0]));
  if (word === "-c") return gitDiscard(rest.slice(1), folder);
  if (/^(-P|--no-pager|--no-optional-locks)$/.test(word)) return gitDiscard(rest, folder);
  if (folder === undefined || !Object.hasOwn(verbs, word)) return undefined;
  const reach = verbs[word]?.(rest, folder);
  if (!reach) return undefined;
  const { reaches, paths = [], untracked = reaches.includes("untracked") ? "all" : "no" } = reach;
  // A shell's `*` stops at a slash, and git's own does not.
  const pathspecs = paths.flatMap((word) => {
    const path = word && expandHome(word.value);
    return word?.glob ? [`:(glob)${path}`, `:(glob)${path}/**`] : (path ?? []);
  });
  return paths.length > 0 && pathspecs.length === 0 ? undefined : { folder, pathspecs, untracked, reaches };
}

/** What runs the rest of its words as a command. */
const wrapper = /^(command|exec|env|nice|nohup|sudo|[A-Za-z_]\w*=.*)$/s;

/** With these, git works somewhere else. */
const elsewhere = /^GIT_(DIR|WORK_TREE|INDEX_FILE)=/;

export function discardsIn(script: string, start: string | undefined, shells = 0): Discard[] {
  const found: Discard[] = [];
  let folder = start;

  function run(command: Command): void {
    const all = wordsOf(command);
    if ([...command.prefix, ...command.args].some((part) => "text" in part && elsewhere.test(part.text))) return;
    const [name, ...rest] = all.slice(all.findIndex((word) => !wrapper.test(word?.value ?? "")));
    const program = name?.value.replace(/.*\//, "");
    const operands = rest.filter((word) => !/^-./.test(word?.value ?? ""));
    if (program === "cd" || program === "pushd" || program === "popd") folder = moved(folder, operands[0]);
    else if (program === "git") found.push(...[gitDiscard(rest, folder) ?? []].flat());
    else if (/^(ba|da|z)?sh$/.test(program ?? "") && /^-[a-z]*c$/.test(rest[0]?.value ?? "") && shells < shellsMax)
      found.push(...discardsIn(rest[1]?.value ?? "", folder, shells + 1));
  }

  function visit(node: SyntaxNode): void {
    if (node.type === "Script" && node.errors?.length) throw new Error("not a script");
    // Defining a function runs nothing.
    if (node.type === "Function") return;
    const outer = folder;
    forEachChild(node, visit);
    if (node.type === "Command") run(node);
    const piped = node.type === "Pipeline" && node.commands.length > 1;
    if (piped || node.type === "Subshell" || node.type === "Script") folder = outer;
  }

  const understood =
    script.length <= scriptCharactersMax &&
    orUndefined(() => {
      visit(parse(script));
      return true;
    });
  return understood ? found.slice(0, discardsMax) : [];
}
