import { UsageError } from "../errors.ts";
import { quoted } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";
import { type CommandLine, firstPositional, takesOnlyCommands } from "./command-line.ts";
import { UnknownFlagError } from "./parse.ts";

const seeHelp = ({ path }: CommandLine) => `See: ${path.join(" ")} --help`;

/** What other programs call the same thing. */
const otherWords = new Map([
  ["belay init", "belay setup"],
  ["belay install", "belay setup"],
  ["belay uninstall", "belay setup --remove"],
  ["belay list", "belay status"],
  ["belay ls", "belay status"],
  ["belay version", "belay --version"],
  ["belay -v", "belay --version"],
  ["belay hub list", "belay hub who"],
  ["belay hub status", "belay status"],
  ["belay pane list", "belay pane --status"],
  ["belay pane status", "belay pane --status"],
  ["belay pane kill", "belay pane stop"],
]);

function didYouMeanOther({ path }: CommandLine, word: string): string {
  const meant = otherWords.get([...path, word.toLowerCase()].join(" "));
  return meant ? `did you mean "${meant}"? ` : "";
}

/** For `belay who`, which is one level further down. */
async function didYouMeanNested({ command, path }: CommandLine, word: string): Promise<string> {
  for (const [name, load] of Object.entries(command.subCommands ?? {})) {
    const { subCommands = {} } = (await load()).default;
    if (Object.hasOwn(subCommands, word)) return `did you mean "${[...path, name, word].join(" ")}"? `;
  }
  return "";
}

/** Adds a suggestion to an error from parsing. */
export async function explainMisuse(call: CommandLine, error: unknown): Promise<unknown> {
  if (!(error instanceof UsageError)) return error;
  const { subCommands, passthrough, args } = call.command;
  const word = call.words[firstPositional(call)];
  if (subCommands && takesOnlyCommands(call.command) && word !== undefined) {
    const hint =
      didYouMeanOther(call, word) ||
      (await didYouMeanNested(call, word.toLowerCase())) ||
      didYouMean(word, Object.keys(subCommands)) ||
      (passthrough ? `put -- before the ${passthrough}. ` : "");
    return new UsageError(`unknown command ${quoted(word)}`, { hint: hint + seeHelp(call) });
  }
  if (error instanceof UnknownFlagError && /^(-h|--help)$/.test(error.flag) && args?.text) {
    return new UsageError(`nothing was sent, since ${error.flag} is a flag`, {
      hint: `to send it as text, put -- before it. ${seeHelp(call)}`,
    });
  }
  let hint = error.hint ? `${error.hint}. ` : "";
  if (error instanceof UnknownFlagError) {
    hint = didYouMeanOther(call, error.flag) || didYouMean(error.flag, error.known);
    if (args?.text) hint += "To send it as text, put -- before it. ";
  }
  return new UsageError(error.message, { hint: hint + seeHelp(call) });
}

export function missingCommand(call: CommandLine): UsageError {
  const names = Object.keys(call.command.subCommands ?? {}).join(", ");
  return new UsageError(`${call.path.join(" ")} needs a command: ${names}`, { hint: seeHelp(call) });
}
