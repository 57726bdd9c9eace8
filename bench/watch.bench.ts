import { LocalHub } from "../src/hub/local/local-hub.ts";
import { fill } from "./fill.ts";
import { atRest, type Figure, headline, median, megabytes, type Scratch } from "./support.ts";
import { startWatcher } from "./watcher.ts";

const latencySamples = 300;

async function* live(scratch: Scratch): AsyncIterable<Figure> {
  await fill(scratch.state, 1, { read: false });
  await using watcher = startWatcher(scratch, scratch.state);
  await watcher.lines(1);
  yield* await atRest("An idle watcher", watcher.pid, { percent: 0.1, megabytes: 35 });

  const hub = await LocalHub.open(scratch.state);
  const samples: number[] = [];
  for (let count = 0; count < latencySamples; count++) {
    await Bun.sleep(10);
    await hub.send({ name: "ana" }, { to: "bob", body: "ping" });
    const accepted = performance.now();
    await watcher.lines(1);
    samples.push(performance.now() - accepted);
  }
  await hub.close();
  const slow = samples.toSorted((a, b) => a - b)[Math.floor(latencySamples * 0.99)] ?? 0;
  const name = "From a send's commit to the watcher's line";
  const detail = `99th percentile ${slow.toFixed(1)} ms`;
  yield headline({ name, value: median(samples), unit: "ms", atMost: 3, detail });
}

async function backlog(scratch: Scratch): Promise<Figure> {
  const state = `${scratch.root}/backlog`;
  await fill(state, 100_000, { read: false });
  const start = performance.now();
  await using watcher = startWatcher(scratch, state);
  await watcher.lines(50_000);
  const half = megabytes(watcher.pid, "VmHWM");
  await watcher.lines(49_990);
  const whole = megabytes(watcher.pid, "VmHWM");
  const rate = Math.round(100_000 / ((performance.now() - start) / 1000));
  const detail = `${whole.toFixed(0)} MB / ${half.toFixed(0)} MB, at ${rate} lines a second`;
  return {
    name: "peak memory after 100,000 of backlog / after half",
    value: whole / half,
    unit: "x",
    atMost: 1.1,
    detail,
  };
}

export default async function* (scratch: Scratch): AsyncIterable<Figure> {
  yield* live(scratch);
  yield await backlog(scratch);
}
