/** An environment variable. Empty counts as unset, since hosts pass empty values routinely. */
export function env(name: string): string | undefined {
  return process.env[name] || undefined;
}
