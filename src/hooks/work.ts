/** What kind of work a tool call is: any at all, for the count that detects loops, and any that the file guard must see. */
import type { Hook } from "./decode.ts";

const hereDocument = /(?<!<)<<-?[ \t]*['"\\]?([\w-]+)['"]?/;
const token = /(?:'[^']*'?|"(?:[^"\\]|\\[\s\S])*"?|\\[\s\S]|[<>]&|[^\s;|&'"\\])+|[;|&\n]/g;
const program = /(^|\/)(belay|src\/main\.ts)$/;
const messaging = /^(send|inbox|hub|watch|task)$/;

/** What goes around a `belay send` without being work. */
const fillers = /^(cd|echo|printf|cat|sleep|true|head|tail|jq|export)$/;

/** Longer than any message, and a bound on the time spent reading it. */
const commandCharactersMax = 256 * 1024;

/** Quotes are ignored, since `"$(cat <<EOF` opens one too. So a `<<` counts only if its last line follows. */
function withoutHereDocuments(script: string): string {
  const lines = script.split("\n");
  const lastAt = new Map(lines.map((line, index) => [line.trim(), index]));
  let end: string | undefined;
  const kept = lines.flatMap((line, index) => {
    if (end !== undefined) {
      if (line.trim() === end) end = undefined;
      return [];
    }
    const word = hereDocument.exec(line)?.[1];
    if (word === undefined || (lastAt.get(word) ?? 0) <= index) return line;
    end = word;
    return line.replace(hereDocument, "");
  });
  return kept.join("\n");
}

/** The words of each simple command, without their outer quotes. */
function simpleCommands(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const word of withoutHereDocuments(script).match(token) ?? []) {
    if (/^[;|&\n]$/.test(word)) commands.push([]);
    else commands.at(-1)?.push(word.replace(/^['"]|['"]$/g, ""));
  }
  return commands.filter((words) => words.length > 0);
}

function isBelay(words: string[]): boolean {
  const at = words.findIndex((word) => program.test(word));
  return at >= 0 && words.slice(at + 1).some((word) => messaging.test(word));
}

/** Whether a tool call did anything but send or read mail. */
export function isWork({ tool = "", command = "" }: { tool?: string; command?: string }): boolean {
  if (/(^|_)belay_+(send|inbox|who|log|task_[a-z]+)$/.test(tool)) return false;
  if (!/belay|main\.ts/.test(command) || command.length > commandCharactersMax) return true;
  const commands = simpleCommands(command);
  return !commands.some(isBelay) || !commands.every((words) => isBelay(words) || fillers.test(words[0] ?? ""));
}

/** A quick look, which spares every other call the loading of the guard. */
export function mayChangeFiles({ profile, step, input: { call, command = "" } }: Hook): boolean {
  if (profile.editTools.includes(call?.tool ?? "") || command.includes("*** Begin Patch")) return true;
  return step === "tool" && /\bgit\b/.test(command) && /\b(reset|checkout|switch|restore|clean|stash)\b/.test(command);
}
