/** What `npm test`, `npm run test:full` and `npm run test:hosts` share: their arguments, the run, and its summary. */
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { relative } from "node:path";
import { parseArgs } from "node:util";
import { agentVariables, isOperator } from "../../src/agents/operator.ts";
import { repository } from "./team.ts";

/** Tests wait on conditions, so this only ends one that hangs. */
const hungMs = 180_000;
const slowestShown = 10;

export interface Suite {
  name: string;
  files: string[];
  /** How many files run at once for each core. The more they wait, the more fit. */
  perCore: number;
  env?: Record<string, string>;
  /** Only the tests whose names match. */
  only?: RegExp;
}

const { values: flags, positionals } = parseArgs({
  options: { name: { type: "string", short: "t" } },
  allowPositionals: true,
});
const paths = positionals.filter((word) => word.includes("/")).map((path) => relative(repository, path));
export const namedHosts = positionals.filter((word) => !word.includes("/"));

/** The files that match, less those outside the paths on the command line. */
export function testFiles(glob: string): string[] {
  return [...new Bun.Glob(glob).scanSync(repository)]
    .filter((file) => !file.includes("node_modules/"))
    .filter((file) => paths.length === 0 || paths.some((path) => file.startsWith(path)))
    .sort();
}

function run(argv: string[], env?: Record<string, string>): boolean {
  const stdio = ["ignore", "inherit", "inherit"] as const;
  return Bun.spawnSync(argv, { cwd: repository, env: { ...process.env, ...env }, stdio }).success;
}

/**
 * Tests play people, whom Belay tells from agents by the processes and variables above them. So when a coding agent runs
 * the tests, they run as orphans, without its variables. They stay in its process group, and so end with it.
 */
function runApart(argv: string[], env?: Record<string, string>): boolean {
  if (isOperator()) return run(argv, env);
  const own = Object.entries({ ...process.env, ...env }).filter(([name]) => !agentVariables.includes(name));
  const script = '{ { env --default-signal=INT,QUIT "$@" >&2; echo $?; } & } | cat';
  const options = { cwd: repository, env: Object.fromEntries(own), stderr: "inherit" } as const;
  return (
    Bun.spawnSync(["sh", "-c", script, "sh", ...argv], options)
      .stdout.toString()
      .trim() === "0"
  );
}

interface Result {
  title: string;
  seconds: number;
  outcome: "passed" | "failed" | "skipped";
}

const entities: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function readReport(suite: string, xml: string): Result[] {
  return Array.from(xml.matchAll(/<testcase ([^>]*)>\s*(<failure|<error|<skipped)?/g), ([, attributes = "", child]) => {
    const field = (name: string) =>
      (new RegExp(`\\b${name}="([^"]*)"`).exec(attributes)?.[1] ?? "").replace(
        /&(\w+);/g,
        (all, key) => entities[key] ?? all,
      );
    const outcome = child === undefined ? "passed" : child === "<skipped" ? "skipped" : "failed";
    return { title: `${field("file")} (${suite}): ${field("name")}`, seconds: Number(field("time")), outcome };
  });
}

function runSuite({ name, files, perCore, env, only }: Suite): Result[] {
  console.log(`\n# ${name}: ${files.length} files`);
  const folder = mkdtempSync(`${tmpdir()}/belay-report-`);
  const report = `${folder}/report.xml`;
  // The last run's times let the slowest files start first.
  const timings = `${repository}/node_modules/.cache/timings`;
  mkdirSync(timings, { recursive: true });
  const patterns = [only?.source, flags.name && RegExp.escape(flags.name)].filter(Boolean);
  const succeeded = runApart(
    [
      ...["bun", "test", `--timeout=${hungMs}`, "--reporter=junit", `--reporter-outfile=${report}`],
      ...[`--parallel=${Math.ceil(perCore * availableParallelism())}`, "--pass-with-no-tests"],
      ...(flags.name ? [] : [`--timings=${timings}/${name}.json`, "--update-timings"]),
      ...(patterns.length > 0 ? ["-t", `^${patterns.map((pattern) => `(?=.*${pattern})`).join("")}`] : []),
      ...files.map((file) => `./${file}`),
    ],
    env,
  );
  const results = readReport(name, existsSync(report) ? readFileSync(report, "utf8") : "");
  rmSync(folder, { recursive: true });
  const explained = succeeded || results.some(({ outcome }) => outcome === "failed");
  return explained ? results : [...results, { title: `${name}, outside any test`, seconds: 0, outcome: "failed" }];
}

/**
 * Runs everything, prints one count of tests as the last line, and sets the exit code. A failed check counts as one.
 * A run that is narrowed to a name or a path leaves the checks out.
 */
export function runSuites(checks: string[][], suites: Suite[]): void {
  const failures = (flags.name || paths.length > 0 ? [] : checks)
    .filter((argv) => {
      console.log(`\n$ ${argv.join(" ")}`);
      return !run(argv);
    })
    .map((argv) => argv.join(" "));
  const results = suites
    .filter(({ files }) => files.length > 0)
    .flatMap(runSuite)
    .filter(({ outcome }) => outcome !== "skipped");
  failures.push(...results.filter(({ outcome }) => outcome === "failed").map(({ title }) => title));
  if (results.length === 0) failures.push("no test has that name or path: is it one of the other command's?");

  console.log("\nSlowest:");
  for (const { seconds, title } of results.toSorted((a, b) => b.seconds - a.seconds).slice(0, slowestShown)) {
    console.log(`${seconds.toFixed(1).padStart(7)} s  ${title}`);
  }
  if (failures.length > 0) console.log(`\nFailed:\n${failures.map((title) => `  ${title}`).join("\n")}`);
  console.log(`\n${results.filter(({ outcome }) => outcome === "passed").length} passed, ${failures.length} failed`);
  process.exitCode = failures.length > 0 ? 1 : 0;
}
