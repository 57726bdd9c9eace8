/** Is this argv an invocation of that program with these arguments? Pure, and any doubt is a no with its reason. */
import { findScript, interpreterNamed, unknownOption } from "./interpreters.ts";

type Argv = readonly (string | null | undefined)[];

/** An argv, or a process that has one. */
export type Command = Argv | { argv: Argv } | null | undefined;

/** A whole word, or a pattern for it. An unset or empty one matches nothing. */
export type Word = string | RegExp | null | undefined;

export interface Pattern {
  /** Any one of: a file name, the last parts of a path (`src/main.ts`), or a pattern for the whole path. */
  program: Word | readonly Word[];
  /** The first arguments, in order. */
  args?: readonly Word[];
  /** No argument may follow `args`. */
  only?: boolean;
}

export interface Invocation {
  matched: true;
  /** The program, script or module, as it was written. */
  program: string;
  args: string[];
}

interface Mismatch {
  matched: false;
  reason: string;
}

const no = (reason: string): Mismatch => ({ matched: false, reason });

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** `search` keeps no state between calls, as `test` does for a global pattern. */
function fits(text: string, word: Word): boolean {
  return word instanceof RegExp ? text.search(word) >= 0 : text === word;
}

/** What a command line executes: its first word, or the script if that word is an interpreter. */
export function invocation(command: Command): Invocation | Mismatch {
  const argv = command && "argv" in command ? command.argv : command;
  if (!Array.isArray(argv) || argv.length === 0) return no("its argv is empty");
  const words: string[] = [];
  for (let index = 0; index < argv.length; index++) {
    const word: unknown = argv[index];
    if (typeof word !== "string") return no(`word ${index} of its argv is unset`);
    words.push(word);
  }
  // A login shell's name starts with a dash.
  const interpreter = interpreterNamed(baseName(words[0] as string).replace(/^-/, ""));
  const script = interpreter ? findScript(interpreter, words) : ([words[0], 0] as const);
  if (typeof script === "string") return no(script);
  const [program, index] = script;
  if (!program) return no("its program is empty");
  return { matched: true, program, args: words.slice(index + 1) };
}

/** As `matchArgv`, for a caller that tries one command line against many patterns. */
export function matchInvocation(found: Invocation | Mismatch, pattern: Pattern): Invocation | Mismatch {
  if (!found.matched) return found;
  const { program, args } = found;
  const names: readonly Word[] = Array.isArray(pattern.program) ? pattern.program : [pattern.program];
  const named = (name: Word) =>
    name && (fits(program, name) || (typeof name === "string" && program.endsWith(`/${name}`)));
  if (!names.some(named)) return no("it runs another program");
  const wanted = pattern.args ?? [];
  if (args.length < wanted.length) return no("it has too few arguments");
  if (pattern.only && args.length > wanted.length) return no("it has too many arguments");
  for (let index = 0; index < wanted.length; index++) {
    const arg = args[index];
    if (!wanted[index]) return no(`the wanted argument ${index + 1} is unset or empty`);
    if (!arg) return no(`its argument ${index + 1} is empty`);
    if (!fits(arg, wanted[index])) return no(`its argument ${index + 1} differs`);
  }
  return found;
}

export function matchArgv(command: Command, pattern: Pattern): Invocation | Mismatch {
  return matchInvocation(invocation(command), pattern);
}

/**
 * Whether a command line that cannot be read for sure names this program somewhere. It is no match, but a caller that
 * is about to act on the program's absence must count it.
 */
export function mightRun(argv: readonly string[], found: Invocation | Mismatch, { program }: Pattern): boolean {
  if (found.matched || found.reason !== unknownOption) return false;
  return argv.some((word) => matchInvocation({ matched: true, program: word, args: [] }, { program }).matched);
}
