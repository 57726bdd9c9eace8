import { readdirSync } from "node:fs";
import { type Benchmark, belay, type Figure, Scratch, uncache } from "./support.ts";

function verdict({ value, unit, atMost, atLeast }: Figure): string {
  if (atMost !== undefined) return `${value <= atMost ? "met" : "MISSED"}: at most ${atMost} ${unit}`;
  if (atLeast !== undefined) return `${value >= atLeast ? "met" : "MISSED"}: at least ${atLeast} ${unit}`;
  return "";
}

const wanted = process.argv.slice(2);
const files = readdirSync(import.meta.dir).filter(
  (file) => file.endsWith(".bench.ts") && (wanted.length === 0 || wanted.some((word) => file.includes(word))),
);

uncache(belay);
for (const file of files.sort()) {
  console.log(`\n${file}`);
  const benchmark: Benchmark = (await import(`./${file}`)).default;
  using scratch = new Scratch();
  for await (const figure of benchmark(scratch)) {
    const value = `${Number(figure.value.toPrecision(3))} ${figure.unit}`;
    const result = verdict(figure);
    console.log(
      `  ${figure.name.padEnd(56)} ${value.padEnd(12)} ${result.padEnd(26)} ${figure.detail ?? ""}`.trimEnd(),
    );
    if (result.startsWith("MISSED")) process.exitCode = 1;
  }
}
