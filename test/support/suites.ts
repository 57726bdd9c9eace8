import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { repository } from "./team.ts";

/** Tests wait on conditions, so this only ends one that hangs. */
const hungMs = 180_000;

export interface Suite {
  paths: string[];
  env?: Record<string, string>;
}

function run(argv: string[], env?: Record<string, string>): boolean {
  console.log(`\n$ ${[...Object.entries(env ?? {}).map((pair) => pair.join("=")), ...argv].join(" ")}`);
  const stdio = ["ignore", "inherit", "inherit"] as const;
  return Bun.spawnSync(argv, { cwd: repository, env: { ...process.env, ...env }, stdio }).success;
}

/** Runs everything, prints one count of tests as the last line, and sets the exit code. A failed check counts as one. */
export async function runSuites(checks: string[][], suites: Suite[]): Promise<void> {
  const folder = mkdtempSync(`${tmpdir()}/belay-report-`);
  let passed = 0;
  let failed = checks.filter((argv) => !run(argv)).length;
  for (const [index, { paths, env }] of suites.entries()) {
    const report = `${folder}/${index}.xml`;
    const succeeded = run(
      ["bun", "test", `--timeout=${hungMs}`, "--reporter=junit", `--reporter-outfile=${report}`, ...paths],
      env,
    );
    const totals = existsSync(report) ? (/<testsuites [^>]*>/.exec(readFileSync(report, "utf8"))?.[0] ?? "") : "";
    const total = (name: string) => Number(new RegExp(` ${name}="(\\d+)"`).exec(totals)?.[1] ?? 0);
    passed += total("tests") - total("failures") - total("skipped");
    failed += Math.max(total("failures"), succeeded ? 0 : 1);
  }
  rmSync(folder, { recursive: true });
  console.log(`\n${passed} passed, ${failed} failed`);
  process.exitCode = failed > 0 ? 1 : 0;
}
