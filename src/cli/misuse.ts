import { UsageError } from "../errors.ts";
import { quoted } from "../text/escape.ts";
import { didYouMean } from "../text/suggest.ts";
import { type Call, firstPositional } from "./dispatch.ts";
import { UnknownFlagError } from "./parse.ts";

const seeHelp = ({ path }: Call) => `See: ${path.join(" ")} --help`;

/** Adds a suggestion to an error from parsing. */
export function explainMisuse(call: Call, error: unknown): unknown {
  if (!(error instanceof UsageError)) return error;
  const { subCommands, passthrough, args } = call.command;
  const word = call.words[firstPositional(call)];
  if (subCommands && word !== undefined) {
    const hint =
      didYouMean(word, Object.keys(subCommands)) || (passthrough ? `put -- before the ${passthrough}. ` : "");
    return new UsageError(`unknown command ${quoted(word)}`, { hint: hint + seeHelp(call) });
  }
  let hint = error.hint ? `${error.hint}. ` : "";
  if (error instanceof UnknownFlagError) {
    hint = didYouMean(error.flag, error.known);
    if (args?.text) hint += "To send it as text, put -- before it. ";
  }
  return new UsageError(error.message, { hint: hint + seeHelp(call) });
}

export function missingCommand(call: Call): UsageError {
  const names = Object.keys(call.command.subCommands ?? {}).join(", ");
  return new UsageError(`${call.path.join(" ")} needs a command: ${names}`, { hint: seeHelp(call) });
}
