/** A text that is too long gives its start, an ellipsis and `rest`. */
export function shortened(text: string, charactersMax: number, rest = ""): string {
  return text.length > charactersMax ? `${text.slice(0, charactersMax).toWellFormed()}…${rest}` : text;
}
