import { belay, type Figure, isQuick, medians, ratio, Scratch } from "../support.ts";

/** What noise and colder caches may add to a cost that should not grow, or grow only in step. */
const slack = 1.2;

/** `flat`: the answer is no larger, so it should cost no more. `linear`: it has to look at everything once. */
type Growth = "flat" | "linear";

export interface World extends AsyncDisposable {
  jobs: [name: string, needs: Growth, run: () => unknown][];
  /** Its jobs are done by processes that are already running. */
  startsNothing?: true;
}

const timed = (run: () => unknown) => async () => {
  const start = performance.now();
  await run();
  return performance.now() - start;
};

function rounds(needs: Growth, { startsNothing }: World): number {
  if (startsNothing && !isQuick) return 31;
  if (needs === "flat") return isQuick ? 11 : 21;
  return isQuick && !startsNothing ? 3 : 7;
}

/** Builds a world at its usual size and at ten times that, and races each job in the two. */
export async function* compare(
  what: string,
  size: number,
  build: (scratch: Scratch, size: number) => Promise<World>,
): AsyncIterable<Figure> {
  using small = new Scratch();
  using large = new Scratch();
  await using usual = await build(small, size);
  await using tenfold = await build(large, 10 * size);
  const startUp = () => small.run([belay, "--version"]);
  for (const [index, [name, needs, run]] of usual.jobs.entries()) {
    const lanes = [startUp, run, () => tenfold.jobs[index]?.[2]()].map(timed);
    const [startUpMs = 0, usualMs = 0, tenfoldMs = 0] = await medians(1, rounds(needs, usual), ...lanes);
    const label = `${(10 * size).toLocaleString("en")} ${what}: ${name}`;
    // Start-up would hide worse than linear growth.
    const fixedMs = usual.startsNothing ? 0 : startUpMs;
    yield needs === "flat"
      ? ratio(label, tenfoldMs, usualMs, slack)
      : ratio(label, tenfoldMs - fixedMs, usualMs - fixedMs, 10 * slack);
  }
}

/** Runs a command, and throws unless it prints as many lines as its job comes to. */
export function printing(scratch: Scratch, lines: number, command: string): () => void {
  return () => {
    const printed = scratch.run([belay, ...command.split(" ")]).split("\n").length - 1;
    if (printed !== lines) throw new Error(`belay ${command} printed ${printed} lines, not ${lines}`);
  };
}

/** It exits 1 for what a scratch home lacks, so its output shows that it got to its last check. */
export function doctor({ root, env }: Scratch): void {
  const { stdout, stderr } = Bun.spawnSync([belay, "doctor", "--json"], { cwd: root, env });
  if (!stdout.includes('"telemetry"')) throw new Error(`belay doctor stopped early: ${stderr}`);
}
