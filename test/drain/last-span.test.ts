/** The real OpenTelemetry SDK, against a collector that decodes what it gets. */
import { expect, test } from "bun:test";
import { Team } from "../support/team.ts";
import { numbered } from "../support/wait.ts";
import { Collector } from "./support/collector.ts";
import { bundle, repeat, runtimes } from "./support/programs.ts";

const codes: Record<string, number> = { return: 0, throw: 1, SIGTERM: 143, SIGKILL: 137 };
const names = (collector: Collector) => collector.spans.map(({ name }) => name).sort();
const protocol = (index: number) => ({ OTEL_EXPORTER_OTLP_PROTOCOL: index % 5 < 2 ? "http/protobuf" : "http/json" });

test("a 200 ms flush on session.idle, then exit: lost when fired and forgotten, kept by the library", async () => {
  await using team = new Team();
  using collector = new Collector();
  const host = await bundle(team, "host");
  for (const mode of ["forget", "library"]) {
    const env = { ...collector.env, FLUSH_MS: "200" };
    expect((await team.spawn([...runtimes.bun, host, mode, "exit", mode], { env }).done).code).toBe(0);
  }
  expect(names(collector)).toEqual(["first forget", "first library", "last library"]);
});

test("with the library, 100 of 100 runs have their last span, across return, throw and SIGTERM", async () => {
  await using team = new Team();
  using collector = new Collector();
  const host = await bundle(team, "host");
  await repeat(100, async (index) => {
    const ending = Object.keys(codes)[index % 3] as string;
    const runtime = Object.values(runtimes)[Math.floor(index / 3) % 3] as string[];
    const env = { ...collector.env, ...protocol(index) };
    const run = await team.spawn([...runtime, host, "library", ending, String(index)], { env }).done;
    expect(run.code).toBe(codes[ending]);
  });
  const last = names(collector).filter((name) => name.startsWith("last"));
  expect(last).toEqual(
    numbered(100, 0)
      .map((index) => `last ${index}`)
      .sort(),
  );
}, 300_000);

test("under the command, the turn span arrives in 100 of 100 runs, SIGKILL included", async () => {
  await using team = new Team();
  using collector = new Collector();
  const host = await bundle(team, "host");
  await repeat(100, async (index) => {
    const ending = Object.keys(codes)[index % 4] as string;
    const command = [...runtimes.bun, host, "forget", ending, String(index)];
    const run = await team.belay(["drain", "--deadline", "30", "--", ...command], {
      env: { ...collector.env, ...protocol(index) },
    });
    expect(run.code).toBe(codes[ending]);
    const turns = collector.turns.filter(({ attributes }) => attributes["session.id"] === String(index));
    expect(turns).toMatchObject([{ status: { code: ending === "return" ? 0 : 2 } }]);
    expect(names(collector)).toContain(`first ${index}`);
  });
  expect(collector.spans).toHaveLength(200);
}, 300_000);

test("with the collector down, then up, everything arrives", async () => {
  await using team = new Team();
  using collector = new Collector();
  const host = await bundle(team, "host");
  const env = { ...collector.env, OTEL_EXPORTER_OTLP_COMPRESSION: "gzip" };
  collector.down();
  for (const index of [1, 2]) {
    const command = [...runtimes.node, host, "library", "throw", String(index)];
    const run = await team.belay(["drain", "--deadline", "200ms", "--", ...command], {
      env: { ...env, ...protocol(index) },
    });
    expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining(`${3 * index} telemetry requests wait`) });
  }
  expect((await team.belay(["drain", "--deadline", "200ms"], { env })).code).toBe(4);
  collector.up();
  expect(await team.json(["drain"], { env })).toEqual([{ ended: 0, sent: 6, dropped: 0, waiting: 0 }]);
  expect(names(collector)).toEqual(["first 1", "first 2", "last 1", "last 2", "turn", "turn"]);
});
