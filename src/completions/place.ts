import { type AnyCommand, type Arg, type Args, commonArgs } from "../cli/command.ts";
import { isFlag } from "../cli/parse.ts";

/** Where the next word stands in a command line. */
export interface Place {
  command: AnyCommand;
  args: Args;
  /** The flag whose value comes next. */
  flag?: string;
  positionals: number;
  /** The count of words after `--`, if that has come. */
  rest?: number;
}

function enter(command: AnyCommand): Place {
  return { command, args: { ...commonArgs, ...command.args }, positionals: 0 };
}

export async function placeAfter(root: AnyCommand, words: string[]): Promise<Place> {
  let place = enter(root);
  for (const word of words[0] === "help" ? words.slice(1) : words) {
    const { subCommands = {} } = place.command;
    const name = word.toLowerCase();
    const load = place.positionals === 0 && Object.hasOwn(subCommands, name) ? subCommands[name] : undefined;
    if (place.rest !== undefined) place.rest++;
    // Bash gives `--as=ana` as three words.
    else if (place.flag) place.flag = word === "=" ? place.flag : undefined;
    else if (word === "--") place.rest = 0;
    else if (isFlag(word)) place.flag = place.args[word.slice(2)]?.type === "string" ? word.slice(2) : undefined;
    else if (load) place = enter((await load()).default);
    else place.positionals++;
  }
  return place;
}

export function nextPositional({ args, positionals, rest = 0 }: Place): [string, Arg] | undefined {
  const all = Object.entries(args).filter(([, arg]) => arg.type === "positional");
  return all[positionals + rest] ?? all.find(([, arg]) => "many" in arg);
}
