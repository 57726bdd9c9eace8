/** A command line, as far as it has been matched to a command. */
import type { AnyCommand } from "./command.ts";
import { isFlag } from "./parse.ts";

export interface CommandLine {
  command: AnyCommand;
  /** The command's path, from `belay` on. */
  path: string[];
  words: string[];
}

/** Where a subcommand's name would stand: past any flags, and past the values of those that take one. */
export function firstPositional({ command, words }: CommandLine, from = 0): number {
  for (let index = from; index < words.length; index++) {
    const word = words[index] as string;
    if (word === "--") break;
    if (!isFlag(word)) return index;
    if (word === "--as" || command.args?.[word.slice(2)]?.type === "string") index++;
  }
  return -1;
}

export function takesOnlyCommands({ subCommands, args = {} }: AnyCommand): boolean {
  return subCommands !== undefined && !Object.values(args).some(({ type }) => type === "positional");
}
