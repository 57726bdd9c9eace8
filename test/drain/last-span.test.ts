/** The real OpenTelemetry SDK, against a collector that decodes what it gets. */
import { expect, test } from "bun:test";
import { Team } from "../support/team.ts";
import { Collector } from "./support/collector.ts";
import { names, protocol, testEndings } from "./support/endings.ts";
import { bundle, runtimes } from "./support/programs.ts";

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

testEndings(9);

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
