import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, resolve } from "node:path";
import { repeatReportMs } from "../src/hub/limits.ts";

export const belay = resolve(import.meta.dir, "../dist/belay");

/** Fewer benchmarks and fewer rounds, for a first look. */
export const isQuick = process.argv.includes("--quick");

const asRoot = process.getuid?.() === 0 ? [] : ["--user", "--map-root-user"];

/** Runs what follows in a PID namespace of its own, whose processes all end with it. */
export const container = ["unshare", ...asRoot, "--pid", "--fork", "--mount-proc", "--kill-child", "setsid"];

/**
 * Has the program read from disk at its next run, as after a restart. Until then it is cached in pages whose size
 * depends on how it was written, which alone changes its start-up by up to 15%.
 */
export function uncache(program: string): void {
  execFileSync("sync", [program]);
  execFileSync("dd", [`if=${program}`, "iflag=nocache", "count=0", "status=none"]);
}

export interface Figure {
  name: string;
  value: number;
  unit: string;
  /** The target, if there is one. */
  atMost?: number;
  atLeast?: number;
  /** The raw measurements behind the value. */
  detail?: string;
  /** It stands in the manual's table. */
  headline?: true;
}

export const headline = (figure: Figure): Figure => ({ ...figure, headline: true });

/** What each `*.bench.ts` exports by default. */
export type Benchmark = (scratch: Scratch) => AsyncIterable<Figure>;

/** A scratch home, and the whole environment for whatever runs in it. */
export class Scratch {
  readonly root = mkdtempSync(`${tmpdir()}/belay-bench-`);
  readonly state = `${this.root}/state`;
  readonly env = { HOME: this.root, BELAY_HOME: this.state, TMUX_TMPDIR: this.root, PATH: "/usr/bin:/bin:/usr/sbin" };

  /** Runs a program to its end and gives its stdout. A failure throws. */
  run(argv: string[], { input, env }: { input?: string; env?: Record<string, string> } = {}): string {
    const stdin = input === undefined ? "ignore" : Buffer.from(input);
    const result = Bun.spawnSync(argv, { cwd: this.root, env: { ...this.env, ...env }, stdin });
    if (!result.success) throw new Error(`${argv.join(" ")} gave ${result.exitCode}: ${result.stderr}`);
    return result.stdout.toString();
  }

  /** The floor for start-up: an empty program, compiled as Belay is. */
  emptyProgram(): Promise<string> {
    writeFileSync(`${this.root}/empty.ts`, "");
    return this.compile(`${this.root}/empty.ts`);
  }

  async compile(source: string): Promise<string> {
    const compile = {
      outfile: `${this.root}/${basename(source, ".ts")}`,
      autoloadDotenv: false,
      autoloadBunfig: false,
    };
    await Bun.build({ entrypoints: [source], bytecode: true, format: "esm", minify: true, compile });
    uncache(compile.outfile);
    return compile.outfile;
  }

  [Symbol.dispose](): void {
    rmSync(this.root, { recursive: true, force: true });
  }
}

/** A process's resident memory: now, or at its peak. */
export function megabytes(pid: number, field: "VmRSS" | "VmHWM"): number {
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

/** Summed over threads from the scheduler's own count, since clock ticks are too coarse. */
function cpuMs(pid: number): number {
  const read = (task: string) => Number.parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, "utf8"), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + read(task) / 1e6, 0);
}

/** What a process costs with nothing to do, once it has settled, over one period of the slowest regular job. */
export async function atRest(
  name: string,
  pid: number,
  most: { percent: number; megabytes?: number },
): Promise<Figure[]> {
  const [settleMs, idleMs] = [5_000, repeatReportMs];
  await Bun.sleep(settleMs);
  const before = cpuMs(pid);
  await Bun.sleep(idleMs);
  const used = cpuMs(pid) - before;
  const detail = `${used.toFixed(1)} ms in ${idleMs / 1000} s`;
  return [
    headline({ name: `${name}, of a core`, value: (100 * used) / idleMs, unit: "%", atMost: most.percent, detail }),
    { name: `${name}, resident`, value: megabytes(pid, "VmRSS"), unit: "MB", atMost: most.megabytes },
  ];
}

export function median(samples: number[]): number {
  return samples.toSorted((a, b) => a - b)[Math.floor(samples.length / 2)] ?? Number.NaN;
}

/** Each contender's median milliseconds. They take turns, so that a noisy moment costs them all alike. */
export function race<Name extends string>(contenders: Record<Name, () => unknown>, rounds = 100): Record<Name, number> {
  const warmUpRounds = 3;
  const lanes = Object.entries<() => unknown>(contenders).map(([name, run]) => ({
    name,
    run,
    samples: [] as number[],
  }));
  for (let round = -warmUpRounds; round < rounds; round++) {
    for (const { run, samples } of lanes) {
      const start = performance.now();
      run();
      if (round >= 0) samples.push(performance.now() - start);
    }
  }
  return Object.fromEntries(lanes.map(({ name, samples }) => [name, median(samples)])) as Record<Name, number>;
}

/** As `race`, for contenders that wait, and give their own measure. */
export async function medians(
  warmUp: number,
  rounds: number,
  ...measures: (() => Promise<number>)[]
): Promise<number[]> {
  const samples = measures.map((): number[] => []);
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const [index, measure] of measures.entries()) samples[index]?.push(await measure());
  }
  return samples.map((all) => median(all.slice(warmUp)));
}

/** One row that stands for several. */
export function worst(name: string, figures: Figure[], atMost: number): Figure {
  const figure = figures.reduce((a, b) => (b.value > a.value ? b : a));
  return headline({ ...figure, name, atMost, detail: figure.name });
}

export function ratio(name: string, ms: number, baselineMs: number, atMost?: number): Figure {
  return {
    name,
    value: ms / baselineMs,
    unit: "x",
    atMost,
    detail: `${ms.toFixed(2)} ms / ${baselineMs.toFixed(2)} ms`,
  };
}
