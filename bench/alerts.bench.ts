import { readFileSync, statSync, writeFileSync } from "node:fs";
import { startHost } from "./host.ts";
import { type Benchmark, median, megabytes } from "./support.ts";

const rounds = 10;
const restMs = 30_000;

/** Linux counts a process's time in these. */
const tickMs = 10;

export default (async function* (scratch) {
  const { root, state } = scratch;
  const log = `${root}/alerts`;
  await Bun.write(
    `${root}/.config/belay/config.toml`,
    `[[alerts]]\nafter = "0s"\nrun = ["sh", "-c", "date +%s%3N >> ${log}"]\n`,
  );
  writeFileSync(log, "");
  await using host = startHost(scratch, "ana", "turn");
  const ran = () => readFileSync(log, "utf8").split("\n").slice(0, -1).map(Number);
  const samples: number[] = [];
  for (let round = 0; round < rounds; round++) {
    host.hook("Stop");
    // Each need finds the supervisor at rest, and at another point of its round.
    await Bun.sleep(1000 + (round * 1000) / rounds);
    const start = Date.now();
    host.hook("PermissionRequest");
    while (ran().length <= round && Date.now() - start < 10_000) await Bun.sleep(10);
    samples.push((ran()[round] ?? Number.POSITIVE_INFINITY) - start);
  }
  const detail = `median ${median(samples)} ms`;
  yield {
    name: `a need to its route, slowest of ${rounds}`,
    value: Math.max(...samples),
    unit: "ms",
    atMost: 2000,
    detail,
  };

  // One need stays open, with an idle agent beside it.
  host.hook("Stop");
  {
    await using _dying = startHost(scratch, "bob", "turn");
  }
  const holder = new RegExp(`WRITE (\\d+) \\S+:${statSync(`${state}/supervisor.lock`).ino} `);
  const pid = Number(holder.exec(readFileSync("/proc/locks", "utf8"))?.[1]);
  const usedMs = () => {
    const [user = 0, system = 0] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15).map(Number);
    return (user + system) * tickMs;
  };
  await Bun.sleep(5000);
  if (ran().length !== rounds + 1) throw new Error(`${ran().length} alerts ran, for ${rounds + 1} needs`);
  const before = usedMs();
  await Bun.sleep(restMs);
  const share = (100 * (usedMs() - before)) / restMs;
  yield { name: "the supervisor at rest, with a need open", value: share, unit: "% of a core", atMost: 0.2 };
  yield { name: "the same, resident", value: megabytes(pid, "VmRSS"), unit: "MB", atMost: 45 };
} satisfies Benchmark);
