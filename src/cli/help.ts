import { stripVTControlCharacters, styleText } from "node:util";
import { type ArgDef, defineCommand, renderUsage } from "citty";
import { env } from "../env.ts";
import { isTerminal } from "../runtime/stdio.ts";
import { type AnyCommand, commonArgs } from "./command.ts";
import type { CommandLine } from "./command-line.ts";

function section(heading: string, lines: string[]): string {
  const styled = styleText(["bold", "underline"], heading, { validateStream: false });
  return `${styled}\n\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

function commandSections({ subCommands = {}, groups = { COMMANDS: [] } }: AnyCommand): Promise<string[]> {
  const names = Object.keys(subCommands);
  const left = names.filter((name) => !Object.values(groups).flat().includes(name));
  const width = Math.max(...names.map(({ length }) => length));
  const row = async (name: string) =>
    `${name.padEnd(width)}  ${(await subCommands[name]?.())?.default.meta.description}`;
  return Promise.all(
    Object.entries(groups)
      .map(([heading, listed]) => [heading, listed.length > 0 ? listed : left] as const)
      .filter(([, listed]) => listed.length > 0)
      .map(async ([heading, listed]) => section(heading, await Promise.all(listed.map(row)))),
  );
}

export async function renderHelp({ command, path }: CommandLine): Promise<string> {
  const args = Object.entries({ ...command.args, ...commonArgs }).map(([name, arg]): [string, ArgDef] => [
    "many" in arg ? `${name}…` : name,
    arg,
  ]);
  if (command.passthrough) {
    args.push([`-- ${command.passthrough}…`, { type: "positional", required: false }]);
  }
  const definition = defineCommand({ meta: { ...command.meta, name: path.join(" ") }, args: Object.fromEntries(args) });
  const [about, usage, ...options] = (await renderUsage(definition)).trimEnd().split("\n\n");
  const sections = [
    about,
    command.groups ? `${usage}COMMAND` : usage,
    ...(await commandSections(command)),
    ...options,
    section("EXAMPLES", command.examples),
    ...(command.subCommands ? [`For more on one command: ${path.join(" ")} COMMAND --help`] : []),
  ];
  const text = `${sections.join("\n\n")}\n`;
  return isTerminal(1) && !env("NO_COLOR") ? text : stripVTControlCharacters(text).replace(/ +$/gm, "");
}
