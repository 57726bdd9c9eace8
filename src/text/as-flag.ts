/** The flag that acts under this name. A name may start with a dash, which would read as the next flag. */
export function asFlag(name: string): string {
  return `--as${name.startsWith("-") ? "=" : " "}${name}`;
}
