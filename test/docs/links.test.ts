import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { repository } from "../support/team.ts";
import { found, pages, prose } from "./pages.ts";

/** As GitHub makes them. */
function anchorsOf(page: string): string[] {
  return found(prose(page), /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function linksOf(page: string) {
  return found(prose(page).replace(/`[^`\n]*`/g, ""), /\]\(([^)]+)\)/g)
    .filter((link) => !/^https?:/.test(link))
    .map((link) => {
      const [path, anchor] = link.split("#");
      return { page, link, file: path ? join(dirname(page), path) : page, anchor };
    });
}

test("every link leads to a file, and to a heading that it has", () => {
  const broken = pages
    .flatMap(linksOf)
    .filter(
      ({ file, anchor }) => !existsSync(`${repository}/${file}`) || (anchor && !anchorsOf(file).includes(anchor)),
    );
  expect(broken.map(({ page, link }) => `${page}: ${link}`)).toEqual([]);
});

test("the README leads to every page", () => {
  const linked = linksOf("README.md").map(({ file }) => file);
  expect(pages.filter((page) => !linked.includes(page))).toEqual(["README.md"]);
});
