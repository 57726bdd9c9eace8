// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the sequences that tmux puts in a styled capture
const sequence = /\x1b\[([\d;:]*)m|\x1b\][^\x1b\x07]*(?:\x1b\\|\x07)|[\x0e\x0f]/;

function isDimAfter(codes: string, before: boolean): boolean {
  let dim = before;
  // The numbers of a colour are not attributes.
  for (const code of codes.replace(/\b[345]8;(5;\d+|2;\d+;\d+;\d+)/g, "39").split(";")) {
    if (code === "2") dim = true;
    if (code === "" || code === "0" || code === "22") dim = false;
  }
  return dim;
}

/**
 * A styled capture as plain text, without the dim words that follow a prompt's arrow. Hosts show suggestions that way,
 * and only the style tells one from something that a person has typed.
 */
export function withoutHints(styled: string): string {
  let dim = false;
  const lines = styled.split("\n").map((line) => {
    let [plain, bright] = ["", ""];
    for (const [index, part] of line.split(sequence).entries()) {
      if (index % 2 === 1) dim = part === undefined ? dim : isDimAfter(part, dim);
      else [plain, bright] = [plain + part, dim ? bright : bright + part];
    }
    const arrow = /^[\s│]*[❯›>]\s/.exec(plain)?.[0];
    return arrow && /^[\s│❯›>]*$/.test(bright) ? arrow : plain;
  });
  return lines.join("\n");
}
