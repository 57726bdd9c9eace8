import { readdirSync } from "node:fs";
import { type Benchmark, belay, type Figure, isQuick, Scratch, uncache } from "./support.ts";

/** Those that neither fill a large store nor sit through a rest. */
const quickFiles = ["history", "hook", "hub", "pane", "serve", "watchers"].map((name) => `${name}.bench.ts`);

const isMissed = ({ value, atMost = Number.POSITIVE_INFINITY, atLeast = Number.NEGATIVE_INFINITY }: Figure) =>
  !(value <= atMost && value >= atLeast);

const amount = (value: number, unit: string) =>
  `${Number(value.toPrecision(3))}${/^[x%]/.test(unit) ? "" : " "}${unit}`;

function target(figure: Figure): string {
  const { atMost, atLeast, unit } = figure;
  const bound =
    atLeast === undefined ? atMost !== undefined && amount(atMost, unit) : `at least ${amount(atLeast, unit)}`;
  return bound ? `${bound}${isMissed(figure) ? ": **missed**" : ""}` : "";
}

const row = (...cells: string[]) => `| ${cells.join(" | ")} |`;
const header = (...names: string[]) => `${row(...names)}\n|${"---|".repeat(names.length)}`;
const cells = (figure: Figure) => [figure.name, amount(figure.value, figure.unit), target(figure)];
const since = (start: number) => `${Math.round((performance.now() - start) / 1000)} s`;

const all = readdirSync(import.meta.dir).filter((file) => file.endsWith(".bench.ts"));
const words = process.argv.slice(2).filter((word) => word !== "--quick");
const unknown = words.find((word) => !all.some((file) => file.includes(word)));
if (unknown) {
  console.error(
    `no benchmark's name has "${unknown}"\nusage: npm run bench -- [--quick] [WORD…], of: ${all.join(" ")}`,
  );
  process.exit(2);
}
const usual = isQuick ? quickFiles : all;
const files = words.length > 0 ? all.filter((file) => words.some((word) => file.includes(word))) : usual;

uncache(belay);
const figures: Figure[] = [];
for (const file of files.sort()) {
  const start = performance.now();
  console.log(`\n${header(file, "Result", "Target", "From")}`);
  const benchmark: Benchmark = (await import(`./${file}`)).default;
  using scratch = new Scratch();
  for await (const figure of benchmark(scratch)) {
    figures.push(figure);
    console.log(row(...cells(figure), figure.detail ?? ""));
  }
  console.log(`\n${file} took ${since(start)}`);
}

const missed = figures.filter(isMissed);
const met = figures.filter((figure) => target(figure)).length - missed.length;
console.log(`\nIn ${since(0)}, ${met} targets were met and ${missed.length} missed. For docs/performance.md:\n`);
console.log(header("Measure", "Result", "Target"));
for (const figure of figures) if (figure.headline || isMissed(figure)) console.log(row(...cells(figure)));
if (missed.length > 0) process.exitCode = 1;
