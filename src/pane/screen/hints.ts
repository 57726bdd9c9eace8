// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the sequences that tmux puts in a styled capture
const sequence = /\x1b\[([\d;:]*)m|\x1b\][^\x1b\x07]*(?:\x1b\\|\x07)|[\x0e\x0f]/;

/** Dim and italic. */
const hintStyles = [
  { start: "2", end: "22" },
  { start: "3", end: "23" },
];

function applyCodes(codes: string, active: Set<string>): void {
  // The numbers of a colour are not attributes.
  for (const code of codes.replace(/\b[345]8;(5;\d+|2;\d+;\d+;\d+)/g, "39").split(";")) {
    if (code === "" || code === "0") active.clear();
    for (const { start, end } of hintStyles) {
      if (code === start) active.add(start);
      if (code === end) active.delete(start);
    }
  }
}

/**
 * A styled capture as plain text, without the dim or italic words that follow a prompt's arrow. Hosts show suggestions
 * that way, and only the style tells one from something that a person has typed.
 */
export function withoutHints(styled: string): string {
  const active = new Set<string>();
  const lines = styled.split("\n").map((line) => {
    let [plain, bright] = ["", ""];
    for (const [index, part] of line.split(sequence).entries()) {
      if (index % 2 === 0) [plain, bright] = [plain + part, active.size > 0 ? bright : bright + part];
      else if (part !== undefined) applyCodes(part, active);
    }
    const arrow = /^[\s│]*[❯›>]\s/.exec(plain)?.[0];
    return arrow && /^[\s│❯›>]*$/.test(bright) ? arrow : plain;
  });
  return lines.join("\n");
}
