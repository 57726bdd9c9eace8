import { crowdSize, writeCrowd } from "../test/support/crowd.ts";
import { belay, container, type Figure, median, race, ratio, Scratch } from "./support.ts";

/** Runs inside the crowd's PID namespace, where both contenders see the same table and nothing else. */
function raceInCrowd(): void {
  using scratch = new Scratch();
  scratch.run(["bash", writeCrowd(scratch.root)]);
  scratch.run(["sh", "-c", `${belay} watch --as bob --owner none --timeout 1ms || [ $? = 4 ]`]);
  const found = scratch.run([belay, "reap", "--dry-run"]).match(/would-reap/g)?.length;
  if (found !== crowdSize.orphans) throw new Error(`reap found ${found} of ${crowdSize.orphans} orphans`);
  const times = race(
    {
      reap: () => scratch.run([belay, "reap", "--dry-run"]),
      startUp: () => scratch.run([belay, "--version"]),
      ps: () => scratch.run(["ps", "-eo", "pid,args"]),
    },
    40,
  );
  console.log(JSON.stringify(times));
}

async function exitAfterOwnerMs(scratch: Scratch, round: number): Promise<number> {
  const { env, root: cwd } = scratch;
  const owner = Bun.spawn(["sleep", "600"], { env });
  const watcher = Bun.spawn([belay, "watch", "--as", "bob", "--owner", String(owner.pid)], { env, cwd });
  while (!scratch.run([belay, "hub", "who"]).includes("listening")) await Bun.sleep(5);
  // Spreads the deaths over the time between two looks.
  await Bun.sleep(round * 100);
  owner.kill("SIGKILL");
  const start = performance.now();
  await watcher.exited;
  return performance.now() - start;
}

export default async function* (scratch: Scratch): AsyncIterable<Figure> {
  const { reap, startUp, ps } = JSON.parse(scratch.run([...container, process.execPath, import.meta.path]));
  yield ratio("reap --dry-run over 1,000 processes, beyond start-up, against ps", reap - startUp, ps, 2);

  const samples: number[] = [];
  for (let round = 0; round < 8; round++) samples.push(await exitAfterOwnerMs(scratch, round));
  const detail = `median ${median(samples).toFixed(0)} ms`;
  yield {
    name: "a watcher's exit after its owner's, slowest",
    value: Math.max(...samples),
    unit: "ms",
    atMost: 1000,
    detail,
  };
}

if (import.meta.main) raceInCrowd();
