import { expect } from "bun:test";
import { Collector } from "../drain/support/collector.ts";
import { disposed, idle, recorder, types } from "../drain/support/handlers.ts";
import { waitFor } from "../support/wait.ts";
import { testWith } from "./support/hosts.ts";
import { RealTeam } from "./support/real-team.ts";

const prompt = "a prompt that must stay private";

async function setUp(host: "opencode" | "claude"): Promise<RealTeam> {
  const team = new RealTeam([host]);
  team.configure(recorder());
  await team.ok(["setup", host]);
  return team;
}

for (const [how, wrapper] of [
  ["through its plugin's dispose hook", []],
  ["under belay drain", ["belay", "drain", "--deadline", "30", "--"]],
] as const) {
  testWith("opencode")(`opencode run delivers its last turn span ${how}`, async () => {
    await using team = await setUp("opencode");
    using collector = new Collector();
    team.model("opencode").next({ text: "that is all" });
    const run = await team.spawn([...wrapper, "opencode", "run", prompt], { env: collector.env }).done;
    expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining("that is all") });
    expect(collector.turns).toMatchObject([
      {
        status: { code: 0 },
        attributes: { "gen_ai.agent.name": "opencode", "session.id": expect.stringMatching(/^ses_/) },
      },
    ]);
    expect(JSON.stringify(collector.turns)).not.toContain(prompt);
    expect(types(team)).toEqual([idle, disposed]);
  });
}

testWith("claude")("Claude Code, killed in a turn, delivers that turn and its own logs", async () => {
  await using team = await setUp("claude");
  using collector = new Collector();
  team.model("claude").next({ hang: true });
  const telemetry = { CLAUDE_CODE_ENABLE_TELEMETRY: "1", OTEL_LOGS_EXPORTER: "otlp" };
  const env = { ...collector.env, ...telemetry, OTEL_EXPORTER_OTLP_PROTOCOL: "http/protobuf" };
  const run = team.start(["drain", "--", "sh", "-c", 'echo $$; exec claude -p "$0"', prompt], { env });
  await waitFor("the model's request", () => team.model("claude").requests.length > 0);
  await waitFor("Claude's logs", () => collector.taken.some(({ path }) => path === "/v1/logs"));
  process.kill(Number(run.lines[0]), "SIGKILL");
  expect((await run.done).code).toBe(137);
  expect(collector.turns).toMatchObject([
    { status: { code: 2 }, attributes: { "gen_ai.agent.name": "claude", "error.type": "SIGKILL" } },
  ]);
  expect(types(team)).toEqual([idle, disposed]);
});
