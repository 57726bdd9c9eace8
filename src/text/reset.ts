/** A limit's detail starts with its reset time in UTC, which each reader shows in its own zone. */
export const withReset = (at: number, why: string) => `until ${new Date(at).toISOString()}: ${why}`;

export function showReset(detail: string, format: (at: number) => string): string {
  return detail.replace(/(?<=^until )\d{4}\S+Z/, (iso) => format(Date.parse(iso)));
}
