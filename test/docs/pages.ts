import { readdirSync, readFileSync } from "node:fs";
import { repository } from "../support/team.ts";

export const pages = ["README.md", ...readdirSync(`${repository}/docs`).map((file) => `docs/${file}`)].filter((page) =>
  page.endsWith(".md"),
);

/** A page without its code blocks, where a comment looks like a heading. */
export function prose(page: string): string {
  return readFileSync(`${repository}/${page}`, "utf8").replace(/^```.*?^```/gms, "");
}

/** The first group of each match. */
export function found(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), (match) => match[1] as string);
}

/** What is under a heading, up to the next one. */
export function section(text: string, heading: string): string {
  const body = text.split(/^#+ /m).find((part) => part.startsWith(`${heading}\n`));
  if (body === undefined) throw new Error(`no heading is "${heading}"`);
  return body;
}

/** For each row of the tables in `text`, the code in each cell. Code in brackets only explains, and is left out. */
export function rows(text: string): string[][][] {
  return found(text, /^\| (`.*) \|$/gm).map((row) =>
    row.split(" | ").map((cell) => found(cell.replace(/\([^)]*\)/g, "").replaceAll("\\|", "|"), /`([^`]+)`/g)),
  );
}

export function firstColumn(text: string): string[] {
  return rows(text).flatMap(([first = []]) => first);
}
