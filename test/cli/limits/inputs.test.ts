/** Inputs that are too large, or that never end. */
import { expect, test } from "bun:test";
import { appendFileSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { parseConfig } from "../../../src/config/parse.ts";
import { scanTranscript } from "../../../src/delivery/receipts.ts";
import { lineBytesMax } from "../../../src/runtime/long-file.ts";
import { expectError } from "../../support/expect.ts";
import { StandIn, setUp } from "../../support/stand-in.ts";
import { onDeno, startTeam, Team } from "../../support/team.ts";

function endless(path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  symlinkSync("/dev/zero", path);
}

test.each([
  ["BELAY_CONFIG=/dev/zero belay inbox --as ana", 2, "/dev/zero is over 2 MiB"],
  ["BELAY_CONFIG=/dev/zero belay drain -- true", 2, "/dev/zero is over 2 MiB"],
  ["mkfifo pipe; BELAY_CONFIG=$PWD/pipe belay inbox --as ana", 2, "pipe did not end within 1 s"],
  ["belay send ana --as ana < /dev/zero", 2, "1 MiB"],
  ["belay hook claude Stop < /dev/zero", 0, "the hook's input is over 64 MiB"],
  ["belay hub serve --as ana --port 0 --cert /dev/zero --key /dev/zero", 2, "/dev/zero is over 2 MiB"],
  ["belay hub link nats://127.0.0.1:0 --creds /dev/zero", 2, "2 MiB at most"],
])("%s is refused", async (script, code, phrase) => {
  await using team = new Team();
  expectError(await team.shell(script), code, phrase);
});

const claudeSettings = ".claude/settings.local.json";

test.each([
  ["hub join --as ana", "config", `${"a.".repeat(50_000)}a = 1`, "nested more than 64 levels"],
  ["hub join --as ana", "config", `drain.handlers = [${"{},".repeat(100_000)}]`, "more than 100,000 values"],
  ["hub join --as ana", "config", `${"k".repeat(5000)} = 1`, /unknown key k{1,300}…\n/],
  ["hub join --as ana", "config", "[hub]\rmax_hops = 4\r", "line 1: it ends in CR alone"],
  ["hub join --as ana", "config", "[hub]\nmax_hops\u00a0= 4\n", /line 2: .*no-break space/],
  ["setup claude", claudeSettings, `{"a": ${"[".repeat(500_000)}`, "nested more than 64 levels"],
  ["setup claude", claudeSettings, `{"a": [${"0,".repeat(100_000)}0]}`, "more than 100,000 values"],
  ["setup claude", claudeSettings, `{}${" ".repeat(2 ** 21)}`, "it is over 2 MiB"],
  ["setup codex", "../home/.codex/config.toml", `${"a.".repeat(50_000)}a = 1`, "nested more than 64 levels"],
  ["setup hermes", "../home/.hermes/config.yaml", `a: ${"[".repeat(500_000)}`, "more than 50,000 YAML tokens"],
  ["setup hermes", "../home/.hermes/config.yaml", "a: 1\nb: 2\na: 3\n", "line 3: Map keys must be unique"],
])("%s names what is wrong with %s (%#)", async (args, file, text, phrase) => {
  await using team = new Team();
  team.write(file === "config" ? team.configFile : file, text);
  expectError(await team.belay(args.split(" ")), 2, phrase);
});

test("an MCP request that never ends is refused", async () => {
  await using team = await startTeam(["ana"]);
  const result = await team.shell("cat /dev/zero | belay hub mcp --as ana");
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("maximum size of 10485760 bytes") });
});

test("a count in the config may be in quotes", () => {
  expect(parseConfig('hub.max_hops = "40"', "")).toEqual({ hub: { max_hops: 40 } });
});

test("an empty settings file is not said to have comments", async () => {
  await using team = new Team();
  team.write(claudeSettings, "");
  expect((await team.ok(["setup", "claude", "--dry-run"])).stdout).not.toContain("comments");
});

test("a transcript is read past a line that is over the limit, and that line only once", async () => {
  await using team = new Team();
  const file = team.write("transcript", new Uint8Array(lineBytesMax + 1));
  const scan = (scanned: number) => scanTranscript({ host: "codex", transcript: file, scanned });
  expect(await scan(0)).toEqual({ markers: [], scanned: lineBytesMax });
  appendFileSync(file, "\n[belay receipt 0123456789ab]\n");
  expect((await scan(lineBytesMax)).markers).toEqual(["0123456789ab"]);
});

test("a config may come through a pipe [Deno too]", async () => {
  await using team = new Team();
  const { stdout } = await team.shell(`BELAY_CONFIG=<(echo 'members.ana.rooms = ["dev"]') belay hub join --as ana`);
  expect(stdout).toContain("dev");
});

test("a list of projects that never ends is named, and a hook still exits 0", async () => {
  await using team = new Team();
  endless(`${team.state}/projects.json`);
  expectError(await team.belay(["hook", "claude", "SessionStart"]), 0, "projects.json is over 2 MiB");
});

test("a remote hub's answer that never ends is refused", async () => {
  await using team = new Team();
  const chunk = new Uint8Array(2 ** 20).fill(32);
  const unix = `${team.root}/hub.sock`;
  const pull = async (controller: ReadableStreamDefaultController) => {
    await new Promise(setImmediate);
    controller.enqueue(chunk);
  };
  const server = Bun.serve({ unix, fetch: () => new Response(new ReadableStream({ pull })) });
  try {
    const env = { BELAY_URL: `unix://${unix}`, BELAY_TOKEN: "made-up" };
    expectError(await team.belay(["hub", "who"], { env }), 2, /the answer of .* is over 64 MiB/);
  } finally {
    await server.stop(true);
  }
});

/** Deno reserves more than this before it runs any program. */
const capped = (mebibytes: number) => (onDeno ? "" : `ulimit -v ${mebibytes * 1024};`);

test("a hook hands over mail after 30 MB of wide JSON, in 768 MiB of addresses", async () => {
  await using team = await startTeam(["ana"]);
  setUp(team, ["claude"]);
  const agent = new StandIn(team, "claude");
  await agent.fire("start");
  await team.send("ana", "project-claude", "hello");
  const input = `{"tool_response": [${"{},".repeat(10_000_000)}{}], "session_id": "${agent.id}"}`;
  const { stdout } = await agent.run(`${capped(768)} belay hook claude PostToolUse`, input);
  expect(stdout).toContain("hello");
});

test.skipIf(onDeno)("mail is sent and read under ulimit -v of 2 GiB", async () => {
  await using team = await startTeam(["ana", "bob"]);
  const result = await team.shell(
    `${capped(2048)} echo hello | belay send bob --as ana >&2 && belay watch --as bob --count 1`,
  );
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("hello") });
});

test.skipIf(onDeno)("where the runtime can make no calls into C there is one line, and a hook exits 0", async () => {
  await using team = new Team();
  const env = { BUN_JSC_useJIT: "0" };
  expectError(await team.belay(["inbox"], { env }), 1, /^belay: error: cannot start here .*ulimit -v.*\n$/);
  expectError(await team.belay(["hook", "claude", "Stop"], { env }), 0, "cannot start here");
});
