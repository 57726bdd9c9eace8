import { stripVTControlCharacters } from "node:util";
import { type ArgDef, type CommandDef, defineCommand, renderUsage } from "citty";
import { env } from "../env.ts";
import { isTerminal } from "../runtime/stdio.ts";
import { commonArgs } from "./command.ts";
import type { Call } from "./dispatch.ts";

export async function renderHelp({ command, path }: Call): Promise<string> {
  const args = Object.entries({ ...command.args, ...commonArgs }).map(([name, arg]): [string, ArgDef] => [
    "many" in arg ? `${name}…` : name,
    arg,
  ]);
  if (command.passthrough) {
    args.push([`-- ${command.passthrough}…`, { type: "positional", required: false }]);
  }
  const subCommands = Object.entries(command.subCommands ?? {}).map(([name, load]) => [
    name,
    async (): Promise<CommandDef> => ({ meta: (await load()).default.meta }),
  ]);
  const usage = await renderUsage(
    defineCommand({
      meta: { ...command.meta, name: path.join(" ") },
      args: Object.fromEntries(args),
      subCommands: subCommands.length > 0 ? Object.fromEntries(subCommands) : undefined,
    }),
  );
  const text = `${usage.trimEnd()}\n\nEXAMPLES\n\n${command.examples.map((example) => `  ${example}\n`).join("")}`;
  return isTerminal(1) && !env("NO_COLOR") ? text : stripVTControlCharacters(text).replace(/ +$/gm, "");
}
