import type { AnyCommand } from "../cli/command.ts";
import { nextPositional, type Place, placeAfter } from "./place.ts";
import { type Completion, valuesOf } from "./values.ts";

function flags({ args }: Place): Completion[] {
  const offers = Object.entries(args)
    .filter(([, arg]) => arg.type !== "positional")
    .map(([name, arg]) => ({ word: `--${name}`, about: arg.description ?? "" }));
  return [...offers, { word: "--help", about: "Show the usage and examples" }];
}

function subCommands({ command }: Place): Promise<Completion[]> {
  return Promise.all(
    Object.entries(command.subCommands ?? {}).map(async ([word, load]) => ({
      word,
      about: (await load()).default.meta.description,
    })),
  );
}

async function completionsAt(place: Place, typed: string): Promise<Completion[]> {
  const { command, args, flag, positionals, rest } = place;
  if (flag && args[flag]) return valuesOf(flag, args[flag]);
  if (rest !== undefined && command.passthrough) {
    const isProgram = rest === 0 && command.passthrough === "command" && !typed.includes("/");
    return [{ word: isProgram ? ":programs" : ":files", about: "" }];
  }
  if (rest === undefined && typed.startsWith("-")) return flags(place);
  if (positionals === 0 && command.subCommands) return subCommands(place);
  const next = nextPositional(place);
  return next ? valuesOf(...next) : [];
}

/** What the last of `words`, which follow `belay`, could become. */
export async function complete(root: AnyCommand, words: string[]): Promise<Completion[]> {
  const last = words.at(-1) ?? "";
  const joined = /^--[\w-]+=/.exec(last)?.[0] ?? "";
  const before = joined ? [...words.slice(0, -1), joined.slice(0, -1)] : words.slice(0, -1);
  const place = await placeAfter(root, before);
  if (joined && !place.flag) return [];
  const typed = last.slice(joined.length).toLowerCase();
  return (await completionsAt(place, typed)).flatMap((offer) => {
    if (offer.word.startsWith(":")) return offer;
    return offer.word.toLowerCase().startsWith(typed) ? { ...offer, word: joined + offer.word } : [];
  });
}
