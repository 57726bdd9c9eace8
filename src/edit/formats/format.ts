export type Path = (string | number)[];

/** A kind of settings file. Its edits leave every other character as it was. */
export interface Format {
  /** Throws `Unreadable`. A file with nothing in it is an empty table. */
  read(text: string): unknown;
  /** Adds `value` to the collection at `path`: under `key` in a table, or at the end of a list. */
  add(text: string, path: string[], key: string | undefined, value: unknown): string;
  remove(text: string, path: Path): string;
}

/** Why a file cannot be edited. */
export class Unreadable extends Error {
  constructor(problem: string, line?: number) {
    super(line === undefined ? problem : `line ${line}: ${problem}`);
  }
}

export function unusualLayout(path: Path): Unreadable {
  return new Unreadable(`${path.join(".") || "it"} is written in a way that Belay cannot edit safely`);
}

export function valueAt(data: unknown, path: Path): unknown {
  return path.reduce<unknown>((at, key) => (at as Record<string | number, unknown> | null | undefined)?.[key], data);
}
