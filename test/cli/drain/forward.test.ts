import { expect, test } from "bun:test";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { Collector } from "../../drain/support/collector.ts";
import { runtimes } from "../../drain/support/programs.ts";
import { isRunning } from "../../support/running.ts";
import { repository, Team } from "../../support/team.ts";
import { waitFor } from "../../support/wait.ts";

type Env = Record<string, string>;

const poster = [...runtimes.bun, `${repository}/test/drain/support/post.mjs`];
const json = "application/json";
const status = (code: number, headers: Env = {}) => new Response("", { status: code, headers });

/** Runs a command that exports one log request. */
function postLog(team: Team, env: Env, deadline = "30") {
  const file = team.write("log", '{"resourceLogs":[]}');
  return team.ok(["drain", "--deadline", deadline, "--", ...poster, `logs:${file}:${json}`], { env });
}

async function commandEnv(team: Team, env: Env): Promise<{ seen: Env; stderr: string }> {
  const { lines, stderr } = await team.ok(["drain", "--", "env"], { env });
  return { seen: Object.fromEntries(lines.map((line) => line.split(/=(.*)/))), stderr };
}

test("traces, logs and metrics are forwarded unchanged, as JSON, protobuf or gzip", async () => {
  await using team = new Team();
  using collector = new Collector();
  const binary = Buffer.from(Array.from({ length: 3_000_000 }, (_, index) => index * 7));
  const sent = [
    ["logs", Buffer.from('{ "odd" :  "spacing" }'), `${json}; charset=utf-8`, undefined],
    ["metrics", gzipSync(binary), "application/x-protobuf", "gzip"],
    ["traces", binary, "application/x-protobuf", undefined],
    ["traces", Buffer.alloc(0), "application/x-protobuf", undefined],
  ] as const;
  const words = sent.map(([signal, body, type, encoding], at) =>
    [signal, team.write(`${at}`, body), type, encoding].join(":"),
  );
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/base/` };
  const run = await team.ok(["drain", "--deadline", "30", "--", ...poster, ...words], { env });
  expect(run).toMatchObject({ stdout: "200\n".repeat(4), stderr: "" });
  const got = collector.requests.toSorted((a, b) => a.path.localeCompare(b.path));
  expect(
    got.map(({ path, body, headers }) => [path, Bun.hash(body), headers["content-type"], headers["content-encoding"]]),
  ).toEqual(sent.map(([signal, body, ...rest]) => [`/base/v1/${signal}`, Bun.hash(body), ...rest]));
});

test("the store's log does not stay as large as a request that went through it", async () => {
  await using team = new Team();
  using collector = new Collector();
  const env = collector.env;
  const file = team.write("large", Buffer.alloc(3_000_000));
  await team.ok(["drain", "--deadline", "30", "--", ...poster, `logs:${file}:${json}`], { env });
  await team.ok(["drain", "--", "true"], { env });
  expect(collector.taken).toHaveLength(1);
  expect(statSync(`${team.state}/private.db-wal`, { throwIfNoEntry: false })?.size ?? 0).toBeLessThan(2 ** 20);
});

test("a request is stored before it is answered", async () => {
  await using team = new Team();
  using collector = new Collector();
  collector.down();
  const script = `"$@"; kill -9 $PPID`;
  const post = [...poster, `logs:${team.write("log", "{}")}:${json}`];
  const run = await team.belay(["drain", "--", "sh", "-c", script, "sh", ...post], { env: collector.env });
  expect(run).toMatchObject({ code: 137, stdout: "200\n" });
  expect(await team.belay(["drain"])).toMatchObject({ code: 4, stderr: expect.stringContaining("OTLP_ENDPOINT") });
  collector.up();
  await team.ok(["drain", "--", "true"], { env: collector.env });
  expect(collector.taken).toHaveLength(1);
  expect((await team.ok(["drain"])).stdout).toBe("nothing waits\n");
});

test("the receiver refuses other paths, and a request past its limit", async () => {
  await using team = new Team();
  using collector = new Collector();
  const script = "echo $OTEL_EXPORTER_OTLP_ENDPOINT; read done; true";
  const run = team.start(["drain", "--", "sh", "-c", script], { env: collector.env, input: null });
  const url = new URL((await run.waitForLines(1))[0] as string);
  const post = (to: string, body: Uint8Array) => fetch(to, { method: "POST", body, headers: { "content-type": json } });
  expect(url.hostname).toBe("127.0.0.1");
  expect((await post(`${url.origin}/v1/logs`, new Uint8Array(1))).status).toBe(404);
  expect((await fetch(`${url}/v1/logs`)).status).toBe(405);
  expect((await post(`${url}/v1/logs`, new Uint8Array(2 ** 25 + 1))).status).toBe(413);
  run.child.stdin?.end();
  expect((await run.done).stderr).toContain("over 32 MiB");
  expect(collector.requests).toEqual([]);
});

test("429, 502, 503 and 504 are retried, no sooner than Retry-After says", async () => {
  await using team = new Team();
  using collector = new Collector();
  const answers = [status(502), status(503), status(504), status(429, { "retry-after": "2" })];
  collector.answer = () => answers.shift();
  expect((await postLog(team, collector.env)).stderr).toBe("");
  expect(collector.requests.map((request) => request.status)).toEqual([502, 503, 504, 429, 200]);
  const [throttled = 0, taken = 0] = collector.requests.slice(-2).map(({ at }) => at);
  expect(taken - throttled).toBeGreaterThan(1990);
});

test.each([415, 500])(
  "a turn reaches a collector that takes only protobuf, and answers JSON with %i",
  async (refusal) => {
    await using team = new Team();
    using collector = new Collector();
    collector.answer = ({ headers }) => (headers["content-type"]?.includes("json") ? status(refusal) : undefined);
    const turn = ["drain", "--", ...team.command, "drain", "emit", "turn.started"];
    expect([(await team.ok(turn, { env: collector.env })).stderr, collector.turns.length]).toEqual(["", 1]);
    const asked = await team.ok(turn, { env: { ...collector.env, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" } });
    expect([asked.stderr, collector.turns.length]).toEqual([expect.stringContaining(`answered ${refusal}`), 1]);
  },
);

test("a Retry-After past the deadline is not waited for, and a silent collector is given up", async () => {
  await using team = new Team();
  using collector = new Collector();
  collector.answer = () => status(503, { "retry-after": "3600" });
  expect((await postLog(team, collector.env, "10m")).stderr).toMatch(/1 telemetry request waits.*answered 503/);
  expect(collector.requests).toHaveLength(1);
  collector.answer = () => new Promise(() => {});
  expect(await team.belay(["drain", "--deadline", "300ms"], { env: collector.env })).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/^belay: warning: 1 telemetry request waits.*\n$/),
  });
  const answers = [new Promise<undefined>(() => {})];
  collector.answer = () => answers.shift();
  await team.ok(["drain", "--deadline", "30"], { env: { ...collector.env, OTEL_EXPORTER_OTLP_TIMEOUT: "1000" } });
});

test.each([
  ["400", () => status(400), "refused a request of logs: it answered 400"],
  ["500", () => status(500), "it answered 500"],
  [
    "a partial success",
    () => Response.json({ partialSuccess: { rejectedLogRecords: "2", errorMessage: "too\x1b old" } }),
    'it rejected 2 of the items: "too\\u001b old"',
  ],
  ["a partial success in protobuf", () => new Response(new Uint8Array([10, 2, 8, 7])), "it rejected 7 of the items"],
])("%s is told, and never sent again", async (_, answer, said) => {
  await using team = new Team();
  using collector = new Collector();
  collector.answer = answer;
  expect((await postLog(team, collector.env)).stderr).toContain(said);
  await team.ok(["drain"], { env: collector.env });
  expect(collector.requests).toHaveLength(1);
});

test("a wrong key or a redirect is not retried, and loses nothing", async () => {
  await using team = new Team();
  using collector = new Collector();
  using elsewhere = new Collector();
  collector.answer = () => status(401);
  expect((await postLog(team, collector.env)).stderr).toContain("answered 401");
  await team.ok(["drain", "--", "true"], { env: collector.env });
  collector.answer = () => status(307, { location: `${elsewhere.url}/v1/logs` });
  expect((await team.belay(["drain", "--deadline", "10m"], { env: collector.env })).code).toBe(4);
  collector.answer = () => undefined;
  await team.ok(["drain"], { env: collector.env });
  expect(collector.requests.map((request) => request.status)).toEqual([401, 307, 200]);
  expect(elsewhere.requests).toEqual([]);
});

test("credentials are never stored, and go only to the endpoint configured now", async () => {
  await using team = new Team();
  using old = new Collector();
  using now = new Collector();
  old.answer = () => status(503, { "retry-after": "3600" });
  const { stderr } = await postLog(team, {
    OTEL_EXPORTER_OTLP_ENDPOINT: `${old.url.replace("//", "//me:secret1@")}/secret2?key=secret3`,
    OTEL_EXPORTER_OTLP_HEADERS: "x-key=secret%204, x-team=a",
    OTEL_EXPORTER_OTLP_LOGS_HEADERS: "x-team=b",
    POST_HEADERS: '{"x-own":"secret5"}',
  });
  const authorization = `Basic ${btoa("me:secret1")}`;
  expect(old.requests).toMatchObject([
    { headers: { authorization, "x-key": "secret 4", "x-team": "b", "x-own": "secret5" } },
  ]);
  const files = readdirSync(team.state).filter((name) => name.startsWith("private.db"));
  const stored = files.map((name) => readFileSync(`${team.state}/${name}`, "latin1")).join();
  expect(stored).toContain("resourceLogs");
  expect(stored + stderr).not.toMatch(new RegExp(`secret ?\\d|${btoa("me:secret1")}`));

  const env = { ...now.env, OTEL_EXPORTER_OTLP_HEADERS: "x-key=new" };
  await team.ok(["drain", "--", "true"], { env });
  expect(now.requests).toEqual([]);
  await team.ok(["drain"], { env });
  expect(now.requests).toMatchObject([{ headers: { "x-key": "new" } }]);
  expect(JSON.stringify(now.requests[0]?.headers)).not.toMatch(/secret|authorization/);
  expect(old.requests).toHaveLength(1);
});

test("a signal's own endpoint is used as it is, and one that is down holds up no other", async () => {
  await using team = new Team();
  using logs = new Collector();
  using rest = new Collector();
  rest.answer = () => status(503, { "retry-after": "3600" });
  const file = team.write("body", "{}");
  const env = {
    ...rest.env,
    OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: `${logs.url}/in`,
    OTEL_EXPORTER_OTLP_LOGS_HEADERS: "x-key=l",
  };
  await team.ok(["drain", "--deadline", "30", "--", ...poster, `metrics:${file}:${json}`, `logs:${file}:${json}`], {
    env,
  });
  expect(logs.taken).toMatchObject([{ path: "/in", headers: { "x-key": "l" } }]);
  expect(rest.requests.map(({ path, headers }) => [path, headers["x-key"]])).toEqual([["/v1/metrics", undefined]]);
});

test("a private authority and a client certificate are used [Deno too]", async () => {
  await using team = new Team();
  const make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
  const leaf = "-CA ca -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1";
  await team.shell(
    `${make} -subj /CN=ca -keyout ca.key -out ca && ${make} ${leaf} -subj /CN=leaf -keyout key -out cert`,
  );
  const [ca, cert, key] = ["ca", "cert", "key"].map((name) => readFileSync(`${team.project}/${name}`, "utf8"));
  using collector = new Collector({ ca, cert, key, requestCert: true, rejectUnauthorized: true });
  expect((await postLog(team, collector.env, "300ms")).stderr).toContain("1 telemetry request waits");
  const files = { CERTIFICATE: "ca", CLIENT_CERTIFICATE: "cert", CLIENT_KEY: "key" };
  const env = Object.fromEntries(Object.entries(files).map(([name, file]) => [`OTEL_EXPORTER_OTLP_${name}`, file]));
  await team.ok(["drain"], { env: { ...collector.env, ...env } });
  expect(collector.taken).toHaveLength(1);
});

test("with gRPC the command's settings are left alone, and it says so", async () => {
  await using team = new Team();
  using collector = new Collector();
  const grpc = { ...collector.env, OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" };
  const all = await commandEnv(team, grpc);
  expect(
    Object.entries(all.seen)
      .filter(([name]) => name.startsWith("OTEL"))
      .sort(),
  ).toEqual(Object.entries(grpc));
  expect(all.stderr).toMatch(/gRPC.*left alone/);

  const mixed = await commandEnv(team, { ...grpc, OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: "http/json" });
  expect(mixed.seen).toMatchObject({ ...grpc, OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: expect.stringMatching(/\/v1\/logs$/) });
  expect(mixed.stderr).toContain("traces, metrics");

  const bad = await commandEnv(team, { OTEL_EXPORTER_OTLP_ENDPOINT: "no url" });
  expect(bad).toMatchObject({
    seen: { OTEL_EXPORTER_OTLP_ENDPOINT: "no url" },
    stderr: expect.stringContaining("URL"),
  });
});

test("the batch delay is shortened unless the user set one, and a proxy is told to skip loopback", async () => {
  await using team = new Team();
  using collector = new Collector();
  const env = { ...collector.env, OTEL_BLRP_SCHEDULE_DELAY: "9000", http_proxy: collector.url, no_proxy: "a.test" };
  const { seen } = await commandEnv(team, env);
  expect(seen).toMatchObject({
    OTEL_BSP_SCHEDULE_DELAY: "200",
    OTEL_BLRP_SCHEDULE_DELAY: "9000",
    no_proxy: "a.test,127.0.0.1",
  });
});

test("a wrapper inside a wrapper exports through it", async () => {
  await using team = new Team();
  using collector = new Collector();
  const inner = ["belay", "drain", "--", "belay", "drain", "emit", "turn.started"];
  expect((await team.ok(["drain", "--deadline", "30", "--", ...inner], { env: collector.env })).stderr).toBe("");
  expect(collector.turns).toHaveLength(1);
});

test("a request that the command sent as it died is still read", async () => {
  await using team = new Team();
  using collector = new Collector();
  const script = `IFS=:/ read -r _ _ _ host port base <<<"$OTEL_EXPORTER_OTLP_ENDPOINT"
    kill -STOP $PPID
    printf 'POST /%s/v1/logs HTTP/1.1\\r\\nHost: a\\r\\nContent-Type: ${json}\\r\\nContent-Length: 2\\r\\n\\r\\n{}' $base >/dev/tcp/$host/$port
    echo $$; kill -9 $$`;
  const run = team.start(["drain", "--deadline", "30", "--", "bash", "-c", script], { env: collector.env });
  const pid = Number((await run.waitForLines(1))[0]);
  await waitFor("the command's death", () => !isRunning(pid));
  run.kill("SIGCONT");
  expect(await run.done).toMatchObject({ code: 137, stderr: "" });
  expect(collector.taken.map(({ body }) => String(body))).toEqual(["{}"]);
});
