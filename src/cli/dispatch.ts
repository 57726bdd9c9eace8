import { exitCodes } from "../errors.ts";
import { printTo } from "../runtime/print.ts";
import { jsonLine } from "../text/escape.ts";
import type { AnyCommand, Context } from "./command.ts";
import { type CommandLine, firstPositional, takesOnlyCommands } from "./command-line.ts";
import { parse } from "./parse.ts";

async function resolve(call: CommandLine): Promise<CommandLine> {
  const index = firstPositional(call);
  const name = call.words[index]?.toLowerCase() ?? "";
  const { subCommands = {} } = call.command;
  const load = Object.hasOwn(subCommands, name) ? subCommands[name] : undefined;
  if (!load) return call;
  return resolve({
    command: (await load()).default,
    path: [...call.path, name],
    words: call.words.toSpliced(index, 1),
  });
}

function asksForHelp(call: CommandLine): boolean {
  const end = call.words.indexOf("--");
  const asked = call.words.some((word, index) => (end < 0 || index < end) && (word === "--help" || word === "-h"));
  // A word that is left after a command with subcommands is none of them.
  if (takesOnlyCommands(call.command) && firstPositional(call) >= 0) return false;
  // In `send bob try ls -h` the flag is a part of the text, and exit 0 would say that the message was stored.
  return asked && !(call.command.args?.text && firstPositional(call, firstPositional(call) + 1) >= 0);
}

function printers(json: boolean): Pick<Context<unknown>, "print" | "printAll"> {
  const line = (text: string) => text && printTo(1, `${text}\n`);
  return {
    print: (value, format) => line(json ? jsonLine(value) : format(value)),
    printAll: (values, format) => line(json ? values.map(jsonLine).join("\n") : format(values)),
  };
}

/** Runs the command that `argv` names, and gives the exit code. */
export async function dispatch(root: AnyCommand, argv: string[]): Promise<number> {
  const words = argv[0] === "help" ? [...argv.slice(1), "--help"] : argv;
  const call = await resolve({ command: root, path: ["belay"], words });
  if (asksForHelp(call)) {
    printTo(1, await (await import("./help.ts")).renderHelp(call));
    return exitCodes.done;
  }
  let parsed: ReturnType<typeof parse>;
  try {
    parsed = parse(call.command, call.words);
  } catch (error) {
    const explained = await (await import("./misuse.ts")).explainMisuse(call, error);
    if (!call.command.misused) throw explained;
    await call.command.misused(explained, call.words);
    return exitCodes.done;
  }
  if (!call.command.run) throw (await import("./misuse.ts")).missingCommand(call);
  const context = { args: parsed.values, rest: parsed.rest, ...printers(parsed.values.json === true) };
  const code = await call.command.run(context as never);
  return typeof code === "number" ? code : exitCodes.done;
}
