import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { orUndefined } from "../errors.ts";

type Path = readonly (string | number)[];

/** A table or a pair, with its whole path. */
export interface Place {
  path: (string | number)[];
  node: AST.TOMLTable | AST.TOMLKeyValue;
}

export const isUnder = (path: Path, top: Path) => top.every((key, index) => path[index] === key);

export function* places(nodes: Place["node"][], top: Path = []): Generator<Place> {
  for (const node of nodes) {
    const path = node.type === "TOMLTable" ? node.resolvedKey : [...top, ...getStaticTOMLValue(node.key)];
    yield { path, node };
    const inner = node.type === "TOMLTable" ? node : node.value;
    if ("body" in inner) yield* places(inner.body, path);
  }
}

/** The line on which that key is first named, or else the nearest table above it. */
export function locateInToml(text: string, at: Path): number | undefined {
  const all = orUndefined(() => [...places(parseTOML(text, { tomlVersion: "latest" }).body[0].body)]) ?? [];
  const lines = at.map((_, last) => all.find(({ path }) => isUnder(path, at.slice(0, last + 1)))?.node.loc.start.line);
  return lines.findLast(Boolean);
}
