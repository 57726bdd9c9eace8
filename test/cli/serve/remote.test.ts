import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { expectError } from "../../support/expect.ts";
import { fill } from "../../support/fill.ts";
import { numbered, waitFor } from "../../support/wait.ts";
import { Served, startOnSocket, startServed } from "./served.ts";

const watch = ["watch", "--json", "--owner", "none"];
const bodies = (running: { json: { body: string }[] }) => running.json.map(({ body }) => body);

test("commands print and exit as they do on the hub's machine", async () => {
  await using team = await startServed();
  const { id } = await team.post("ana", "dev", "hello\nthere");
  const commands = [
    ["inbox", "--peek"],
    ["hub", "who"],
    ["hub", "rooms"],
    ["hub", "log", "dev", "--since", "1h", "--search", "hello"],
    ["hub", "show", id],
    ["hub", "join", "ops"],
    ["send", "anna", "hi"],
    ["hub", "ack", "nothing"],
    ["watch", "--no-ack", "--count", "2", "--timeout", "2s"],
  ];
  for (const args of commands) {
    const [near, far] = await Promise.all([team.belay([...args, "--as", "bob"]), team.belay(args, team.far("bob"))]);
    // Only a command that opened a store can say which.
    const said = near.stderr.replace(/^ {2}The store in .* was opened.*\n/m, "");
    expect([args, far.code, far.stdout, far.stderr]).toEqual([args, near.code, near.stdout, said]);
  }
  expect(existsSync(`${team.root}/far/.local/state/belay/mail/mail.db`)).toBe(false);
});

test.each(["inbox", "watch --owner none"])("%s | head -5 leaves the other three pending", async (command) => {
  await using team = await startServed();
  await fill(team, "ana", "bob", numbered(8));
  expect((await team.shell(`belay ${command} | head -5`, team.far("bob"))).lines).toHaveLength(5);
  expect(await team.pending("bob")).toEqual(["6", "7", "8"]);
});

test("remote and local readers together show each message once", async () => {
  await using team = await startServed();
  await fill(team, "ana", "bob", numbered(600));
  await fill(team, "cy", "bob", numbered(600, 601));
  const readers = [team.far("bob"), team.far("bob"), {}].map((where) =>
    team.ok(["inbox", "--json", "--as", "bob"], where),
  );
  const shown = [...(await Promise.all(readers)).flatMap(bodies), ...(await team.inbox("bob"))];
  expect(shown.sort((a, b) => Number(a) - Number(b))).toEqual(numbered(1_200));
});

test("a killed client's claim and stream are free at once", async () => {
  await using team = await startServed();
  await fill(team, "ana", "bob", numbered(3));
  // The reader of the pipe takes one byte, and so never the whole line.
  const script = "exec belay watch --owner none > >(head -c 1 >&2; exec sleep 600)";
  const stalled = team.spawn(["bash", "-c", script], team.far("bob"));
  await waitFor("the first line to be under way", () => stalled.stderr);
  stalled.kill("SIGKILL");
  await team.waitListening("bob", false);
  expect(await team.inbox("bob")).toEqual(numbered(3));
});

test("send --wait explains its timeout, and keeps to it when the hub has gone", async () => {
  await using team = await startOnSocket();
  const ask = (wait: string) =>
    team.start(["send", "bob", "ready?", "--wait", wait], team.far("ana", { BELAY_RETRY_FOR: "1h" }));
  expectError(await ask("50ms").done, 4, "it is pending for bob");
  const asker = ask("3s");
  await waitFor("the question to be sent", () => asker.stderr);
  await team.stop();
  expectError(await asker.done, 4, "no reply");
});

test.each(["SIGKILL", "SIGTERM"] as const)("watch, send and send --wait outlast a server's %s", async (signal) => {
  await using team = await startOnSocket();
  const watcher = team.start(watch, team.far("bob"));
  const peeker = team.start([...watch, "--no-ack"], team.far("cy"));
  const asker = team.start(["send", "dev", "before", "--json", "--wait", "2m"], team.far("ana"));
  await Promise.all([watcher.waitForLines(1), peeker.waitForLines(1)]);
  await waitFor("the question to be sent", () => asker.stderr);
  await team.stop(signal);
  await team.send("ana", "dev", "during");
  const answer = ["send", "ana", "yes", "--reply-to", watcher.json[0].id];
  const sender = team.start(answer, team.far("cy", { BELAY_RETRY_FOR: "2m" }));
  await team.again();
  await team.post("ana", "dev", "after");
  await Promise.all([watcher.waitForLines(3), peeker.waitForLines(3), sender.done, asker.done]);
  expect([bodies(watcher), bodies(peeker)]).toEqual(Array(2).fill(["before", "during", "after"]));
  expect([sender.code, asker.code, bodies(asker)]).toEqual([0, 0, ["yes"]]);
  await team.waitListening("bob");
  await waitFor("the marks", async () => (await team.pending("bob")).length === 0);
  expect(await team.pending("ana")).toEqual([]);
});

test("a watcher whose hub is away still stops when told to", async () => {
  await using team = await startOnSocket();
  const watcher = team.start(watch, team.far("bob"));
  await team.post("ana", "bob", "1");
  await waitFor("the mark", async () => (await team.pending("bob")).length === 0);
  await team.stop();
  watcher.kill("SIGTERM");
  expect((await watcher.done).code).toBe(143);
});

test("so does one that is still trying to reach it", async () => {
  await using team = await new Served().enrol();
  let attempts = 0;
  const fetch = () => new Response(String(++attempts), { status: 503 });
  using away = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  const env = { BELAY_URL: away.url.href, BELAY_RETRY_FOR: "1h" };
  const watcher = team.start([...watch, "--as", "bob"], team.far("bob", env));
  await waitFor("an attempt", () => attempts > 0);
  watcher.kill("SIGTERM");
  await watcher.done;
  expect(watcher.stderr).toBe("");
});

test("a wrong address or token gets one clear error", async () => {
  await using team = await startServed();
  const send = (env: Record<string, string | undefined>) =>
    team.belay(["send", "bob", "hi", "--as", "ana"], team.far("ana", { BELAY_RETRY_FOR: "100ms", ...env }));
  expectError(await send({ BELAY_TOKEN: undefined }), 2, "belay hub token NAME");
  expectError(await send({ BELAY_TOKEN: "belay_0" }), 3, "does not know this token");
  expectError(await send({ BELAY_URL: "hub:23529" }), 2, "bad BELAY_URL");
  expectError(await send({ BELAY_RETRY_FOR: "soon" }), 2, "bad BELAY_RETRY_FOR");
  expectError(await send({ BELAY_URL: `unix://${team.root}/none` }), 1, "cannot reach the hub", "--key");
  using stranger = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("<html>") });
  expectError(await send({ BELAY_URL: stranger.url.href }), 1, "did not answer as a Belay hub");
  expect((await send({ BELAY_URL: `${team.url}/\r`, BELAY_TOKEN: ` ${team.tokens.ana}\r\n` })).code).toBe(0);
  expect(await team.pending("bob")).toEqual(["hi"]);
});

test("a token for a hub on loopback is not handed to the environment's proxy [Deno too]", async () => {
  await using team = await startServed();
  const asked: string[] = [];
  const fetch = ({ url }: Request) => new Response(String(asked.push(url)), { status: 403 });
  using proxy = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
  for (const BELAY_URL of [team.url, team.url.replace("127.0.0.1", "localhost")]) {
    await team.ok(["send", "bob", "hi"], team.far("ana", { BELAY_URL, HTTP_PROXY: proxy.url.origin }));
  }
  expect(asked).toEqual([]);
  expect(await team.pending("bob")).toEqual(["hi", "hi"]);
});
