/** Belay's entries in the lists of someone else's settings file: finding, adding and removing them. */
import { isDeepStrictEqual } from "node:util";
import { shapeProblem, tooDeep } from "../text/shape.ts";
import { type Format, type Path, Unreadable, unusualLayout, valueAt } from "./formats/format.ts";
import { json } from "./formats/json.ts";
import { lines } from "./formats/lines.ts";
import { toml } from "./formats/toml.ts";
import { yaml } from "./formats/yaml.ts";

/** Every edit reads first, so a format that refuses to read a file is never asked to change it. */
function bounded(format: Format): Format {
  const read = (text: string) => {
    let data: unknown;
    try {
      data = format.read(text);
    } catch (error) {
      // The parser has run out of stack.
      throw error instanceof RangeError ? new Unreadable(tooDeep) : error;
    }
    const problem = shapeProblem(data);
    if (problem) throw new Unreadable(problem);
    return data;
  };
  return { ...format, read };
}

export const formats = { json: bounded(json), toml: bounded(toml), yaml: bounded(yaml), lines: bounded(lines) };

export type FormatName = keyof typeof formats;

/** An item that belongs in the list at `path`. */
export interface Entry {
  path: string[];
  item: unknown;
}

const isTable = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * What an item is known by, with the way to each: a string by itself, and a hook by its command. So a hook is still
 * found when someone has changed its timeout, or put one of their own in its group.
 */
function labelsIn(item: unknown): { label: unknown; within: Path }[] {
  const group = valueAt(item, ["hooks"]);
  if (!Array.isArray(group)) return [{ label: isTable(item) ? valueAt(item, ["command"]) : item, within: [] }];
  return group.map((hook, index) => ({
    label: valueAt(hook, ["command"]),
    within: group.length > 1 ? ["hooks", index] : [],
  }));
}

export function labelOf(item: unknown): string {
  return String(labelsIn(item)[0]?.label);
}

/** The path of the first item in the list at `path` whose label is wanted. */
export function locate(data: unknown, path: string[], wanted: (label: string) => boolean): Path | undefined {
  const list = valueAt(data, path);
  for (const [index, item] of Array.isArray(list) ? list.entries() : []) {
    const found = labelsIn(item).find(({ label }) => typeof label === "string" && wanted(label));
    if (found) return [...path, index, ...found.within];
  }
  return undefined;
}

export function holds(data: unknown, { path, item }: Entry): boolean {
  return locate(data, path, (label) => label === labelOf(item)) !== undefined;
}

/** Every value with its path. A list or table with nothing in it means the same as none. */
function leaves(value: unknown, path: Path = []): string[] {
  if (value === null || value === undefined) return [];
  if (typeof value !== "object" || value instanceof Date) return [JSON.stringify([path, String(value)])];
  return Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key]));
}

/** An edit counts only if the file then reads as intended, whatever its layout. */
function checked(format: Format, edited: string, intended: unknown, path: Path): string {
  try {
    if (isDeepStrictEqual(leaves(format.read(edited)).sort(), leaves(intended).sort())) return edited;
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
  }
  throw unusualLayout(path);
}

/** A copy of `data` with the value at `path` changed. */
function withValue(data: unknown, [key, ...rest]: Path, change: (value: unknown) => unknown): unknown {
  if (key === undefined) return change(data);
  const inner = withValue(valueAt(data, [key]), rest, change);
  return typeof key === "number" ? (data as unknown[]).with(key, inner) : { ...(data as object), [key]: inner };
}

export function addEntry(format: Format, text: string, { path, item }: Entry): string {
  const data = format.read(text);
  let depth = 0;
  while (depth < path.length && valueAt(data, path.slice(0, depth + 1)) !== undefined) depth++;
  const [present, [key, ...below]] = [path.slice(0, depth), path.slice(depth)];
  const found = valueAt(data, present);
  if (found !== null && !(key === undefined ? Array.isArray(found) : isTable(found))) {
    throw new Unreadable(`${present.join(".") || "the top level"} should be a ${key === undefined ? "list" : "table"}`);
  }
  const value = key === undefined ? item : withValue(undefined, below, () => [item]);
  const intended = withValue(data, path, (list) => [...((list ?? []) as unknown[]), item]);
  return checked(format, format.add(text, present, key, value), intended, path);
}

/** Also removes the lists and tables that this leaves empty, unless `original` has them too. */
export function removeAt(format: Format, text: string, at: Path, original: unknown): string {
  const data = format.read(text);
  let path = at;
  for (let parent = path.slice(0, -1); parent.length > 0; parent = parent.slice(0, -1)) {
    if (Object.keys(valueAt(data, parent) as object).length > 1 || valueAt(original, parent) !== undefined) break;
    path = parent;
  }
  const last = path.at(-1) as string | number;
  const intended = withValue(data, path.slice(0, -1), (from) =>
    Array.isArray(from) ? from.toSpliced(last as number, 1) : { ...(from as object), [last]: undefined },
  );
  return checked(format, format.remove(text, path), intended, path);
}
