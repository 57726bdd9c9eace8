/** The command in `drain [flags] -- COMMAND…`, given the words that follow the belay program. */
export function wrappedCommand(args: readonly string[]): string[] | undefined {
  const end = args.indexOf("--");
  if (end < 0 || end === args.length - 1) return undefined;
  const own = args.slice(0, end);
  const names = own.filter((word, at) => !word.startsWith("-") && !/^--(as|deadline)$/.test(own[at - 1] ?? ""));
  return names.length === 1 && names[0]?.toLowerCase() === "drain" ? args.slice(end + 1) : undefined;
}
