/** A file within its size can still hold a million values, or a million levels, and each costs far more than its bytes. */

/** Ten times a settings file that has collected permissions for years. */
export const valuesMax = 100_000;

/** Real settings have fewer than ten. */
export const levelsMax = 64;

export const tooDeep = `it is nested more than ${levelsMax} levels deep`;

/** Why parsed data is too much to check or edit, if it is. */
export function shapeProblem(data: unknown): string | undefined {
  let values = 0;
  let level = [data];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > levelsMax) return tooDeep;
    level = level.flatMap((value) => (typeof value === "object" && value !== null ? Object.values(value) : []));
    values += level.length;
    if (values > valuesMax) return `it has more than ${valuesMax.toLocaleString("en")} values`;
  }
  return undefined;
}
