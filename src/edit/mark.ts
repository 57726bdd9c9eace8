/** A byte order mark, which some editors write and no parser wants. */

const byteOrderMark = "\ufeff";

export function withoutMark(text: string | null): string {
  return text?.startsWith(byteOrderMark) ? text.slice(1) : (text ?? "");
}

export function keepingMark(text: string | null, change: (body: string) => string): string {
  return (text?.startsWith(byteOrderMark) ? byteOrderMark : "") + change(withoutMark(text));
}
