/** Several drains on one spool. */
import { expect, test } from "bun:test";
import { Collector } from "../../drain/support/collector.ts";
import { idle } from "../../drain/support/handlers.ts";
import { Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

/** Two drains, each in the middle of sending one of two turns. The second took its turn after the first had begun. */
async function twoSending(team: Team, collector: Collector) {
  const env = collector.env;
  collector.down();
  const script = `belay drain emit turn.started; belay drain emit ${idle}`;
  await team.ok(["drain", "--deadline", "100ms", "--", "sh", "-c", `${script}; ${script}`], { env });
  collector.up();
  const answers: ((response: Response | undefined) => void)[] = [];
  collector.answer = () => (answers.length < 2 ? new Promise((resolve) => answers.push(resolve)) : undefined);
  const start = async () => {
    const count = answers.length;
    const run = team.start(["--json", "drain", "--deadline", "2m"], {
      env: { ...env, OTEL_EXPORTER_OTLP_TIMEOUT: "120000" },
    });
    await waitFor("its request", () => answers.length > count);
    return { run, answer: answers[count] as (typeof answers)[number] };
  };
  return { first: await start(), second: await start() };
}

test("a drain waits for a request that another has taken from under it", async () => {
  await using team = new Team();
  using collector = new Collector();
  const { first, second } = await twoSending(team, collector);
  first.answer(undefined);
  const waiting = async () => (await team.belay(["--json", "drain", "--deadline", "1ms"])).json[0].waiting;
  await waitFor("the first turn to leave the spool", async () => (await waiting()) === 1);
  second.answer(undefined);
  for (const { run } of [first, second]) {
    expect(await run.done).toMatchObject({ code: 0, stderr: "", json: [{ sent: 1, waiting: 0 }] });
  }
  expect(collector.turns).toHaveLength(2);
});

test("a drain sends a request that another has taken from under it and died with", async () => {
  await using team = new Team();
  using collector = new Collector();
  const { first, second } = await twoSending(team, collector);
  second.run.kill("SIGKILL");
  await second.run.done;
  first.answer(undefined);
  expect(await first.run.done).toMatchObject({ code: 0, stderr: "", json: [{ sent: 2, waiting: 0 }] });
  expect(new Set(collector.turns.map(({ spanId }) => spanId)).size).toBe(2);
});
