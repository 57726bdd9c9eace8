/** Why a TOML parser stopped. Its own words do not help where the line looks right in an editor. */
export function tomlProblem(text: string, { line, message }: { line: number; message: string }): string {
  const source = text.split(/\r?\n/, line).at(-1) ?? "";
  if (source.includes("\r")) return "it ends in CR alone, not LF or CRLF";
  const problem = message.replace(/\n.*/s, "");
  return source.includes("\u00a0") ? `${problem} (it has a no-break space, where only a plain one will do)` : problem;
}
