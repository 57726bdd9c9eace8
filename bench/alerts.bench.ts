import { readFileSync, statSync, writeFileSync } from "node:fs";
import { startHost } from "./host.ts";
import { atRest, type Benchmark, median } from "./support.ts";

const rounds = 10;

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
  const resting = await atRest("The supervisor with a need open", pid, { percent: 0.2, megabytes: 45 });
  if (ran().length !== rounds + 1) throw new Error(`${ran().length} alerts ran, for ${rounds + 1} needs`);
  yield* resting;
} satisfies Benchmark);
