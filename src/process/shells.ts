import { baseName } from "./match.ts";
import type { Process } from "./source.ts";

const shell = /^-?((ba|da|z|k|mk|a|fi|t?c)?sh|nu|xonsh|elvish)$/;

export function isShell({ argv }: Process): boolean {
  return shell.test(baseName(argv[0] ?? ""));
}

/** A shell that takes commands from a person: it has no script and no `-c`. */
export function isInteractiveShell(process: Process): boolean {
  const words = process.argv.slice(1);
  const isOption = (word: string, index: number) =>
    /^--(rcfile|init-file)$|^-o$/.test(words[index - 1] ?? "") ||
    (word.startsWith("-") && !/^-[a-z]*c|^--command/.test(word));
  return isShell(process) && words.every(isOption);
}
