import type { Grammar } from "../../hosts/screen-profile.ts";

/** Parts a host's arguments into the settings that hold for every start, and the words that do not. */
export function splitArgs(args: readonly string[], { switches, lists = [], once }: Grammar) {
  const flags: string[] = [];
  const spent: string[] = [];
  for (let index = 0; index < args.length; ) {
    const word = args[index] as string;
    if (word === "--") return { flags, spent: [...spent, ...args.slice(index + 1)] };
    const name = word.split("=")[0] as string;
    const valuesMax =
      !word.startsWith("-") || word !== name || switches.includes(name) ? 0 : lists.includes(name) ? args.length : 1;
    let end = index + 1;
    while (end < args.length && end - index <= valuesMax && !/^--?[a-zA-Z]|^--$/.test(args[end] as string)) end++;
    (word.startsWith("-") && !once.includes(name) ? flags : spent).push(...args.slice(index, end));
    index = end;
  }
  return { flags, spent };
}
