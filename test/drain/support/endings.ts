import { expect, test } from "bun:test";
import { Team } from "../../support/team.ts";
import { numbered } from "../../support/wait.ts";
import { Collector } from "./collector.ts";
import { bundle, repeat, runtimes } from "./programs.ts";

const codes: Record<string, number> = { return: 0, throw: 1, SIGTERM: 143, SIGKILL: 137 };
export const names = (collector: Collector) => collector.spans.map(({ name }) => name).sort();
export const protocol = (index: number) => ({
  OTEL_EXPORTER_OTLP_PROTOCOL: index % 5 < 2 ? "http/protobuf" : "http/json",
});

/** Nine runs meet each ending on each runtime. More of them look for a race. */
export function testEndings(runs: number): void {
  test(`with the library, ${runs} of ${runs} runs have their last span, across return, throw and SIGTERM`, async () => {
    await using team = new Team();
    using collector = new Collector();
    const host = await bundle(team, "host");
    await repeat(runs, async (index) => {
      const ending = Object.keys(codes)[index % 3] as string;
      const runtime = Object.values(runtimes)[Math.floor(index / 3) % 3] as string[];
      const env = { ...collector.env, ...protocol(index) };
      const run = await team.spawn([...runtime, host, "library", ending, String(index)], { env }).done;
      expect(run.code).toBe(codes[ending]);
    });
    const last = names(collector).filter((name) => name.startsWith("last"));
    expect(last).toEqual(
      numbered(runs, 0)
        .map((index) => `last ${index}`)
        .sort(),
    );
  }, 300_000);

  test(`under the command, the turn span arrives in ${runs} of ${runs} runs, SIGKILL included`, async () => {
    await using team = new Team();
    using collector = new Collector();
    const host = await bundle(team, "host");
    await repeat(runs, async (index) => {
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
    expect(collector.spans).toHaveLength(2 * runs);
  }, 300_000);
}
