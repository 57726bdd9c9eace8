/** Reads another program's arguments. Words after `--` are never flags. */

function beforeDashes(args: readonly string[]): readonly string[] {
  const end = args.indexOf("--");
  return end < 0 ? args : args.slice(0, end);
}

export function hasFlag(args: readonly string[], ...names: string[]): boolean {
  return beforeDashes(args).some((word) => names.some((name) => word === name || word.startsWith(`${name}=`)));
}

/** The last value given as `--name value` or `--name=value`. Empty counts as unset. */
export function flagValue(args: readonly string[], ...names: string[]): string | undefined {
  const words = beforeDashes(args);
  const index = words.findLastIndex((word) => hasFlag([word], ...names));
  const word = words[index];
  if (word === undefined) return undefined;
  if (word.includes("=")) return word.slice(word.indexOf("=") + 1) || undefined;
  const next = words[index + 1];
  return next && !next.startsWith("-") ? next : undefined;
}

/** The words that are neither flags nor the values of the `valued` flags. */
export function positionals(args: readonly string[], valued: readonly string[] = []): string[] {
  return beforeDashes(args).filter(
    (word, index) => word !== "" && !word.startsWith("-") && !valued.includes(args[index - 1] ?? ""),
  );
}
