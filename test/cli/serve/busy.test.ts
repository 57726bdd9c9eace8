import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { bodyBytesMax } from "../../../src/hub/limits.ts";
import { openWithHistory, slowSearch } from "../../support/history.ts";
import type { Json } from "../../support/running.ts";
import { Team } from "../../support/team.ts";
import { numbered, waitFor } from "../../support/wait.ts";
import { Served, startServed } from "./served.ts";

const reads = ["/healthz", "/v1/me", "/v1/members", "/v1/rooms", "/v1/inbox?limit=1", "/v1/messages?limit=1"];
const pageReads = ["/page/overview", "/page/messages?name=dev"];

async function expectReadsAnswered(team: Served, as: string): Promise<void> {
  for (const path of [...reads, ...pageReads]) expect([path, (await team.api(as, path)).status]).toEqual([path, 200]);
}

function lock(path: string): Disposable {
  const db = new Database(path);
  db.exec("PRAGMA busy_timeout = 30000; BEGIN IMMEDIATE");
  return { [Symbol.dispose]: () => db.close() };
}

/** Gives a list that grows as the requests are answered. */
function answersSoFar(requests: Promise<unknown>[]): unknown[] {
  const answered: unknown[] = [];
  for (const request of requests) request.then((answer) => answered.push(answer)).catch(() => {});
  return answered;
}

const search = encodeURIComponent(slowSearch.terms);

function indexing(hub: Awaited<ReturnType<typeof openWithHistory>>) {
  const done = () => hub.db.get("SELECT 1 FROM indexed WHERE seq >= ?", slowSearch.count);
  return waitFor("the search to have its index", done);
}

test("while one name's searches of 64 prefixes run, everything else is answered, another's search too", async () => {
  await using team = await startServed();
  await using hub = await openWithHistory(team.state, slowSearch.count, slowSearch.body);
  const paths = [`/v1/messages?search=${search}`, `/page/messages?search=${search}`];
  const answered = answersSoFar([...paths, ...paths, ...paths].map((path) => team.fetch("bob", path)));
  await indexing(hub);
  await expectReadsAnswered(team, "bob");
  await team.post("ana", "dev", "a needle");
  const { messages } = (await team.api("cy", "/v1/messages?search=needle")).json;
  expect(messages.map(({ body }: Json) => body)).toEqual(["a needle"]);
  expect(answered).toEqual([]);
});

test("an MCP search leaves the server free to answer, and to end on a signal", async () => {
  await using team = new Team();
  await using hub = await openWithHistory(team.state, slowSearch.count, slowSearch.body);
  const mcp = team.start(["hub", "mcp", "--as", "bob"], { input: null });
  const call = (id: number, name: string, input: object) =>
    mcp.child.stdin?.write(
      `${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: input } })}\n`,
    );
  call(1, "log", { search: slowSearch.terms });
  await indexing(hub);
  call(2, "who", {});
  await mcp.waitForLines(1);
  mcp.kill("SIGTERM");
  expect((await mcp.done).json.map(({ id }) => id)).toEqual([2]);
});

test("while small and large writes wait for the lock, reads are answered, also for a name that has been away", async () => {
  await using team = await startServed();
  await using hub = await openWithHistory(team.state, 1);
  await hub.db.write(() => hub.db.run("UPDATE names SET seen_at = NULL"));
  let posts: Promise<Json>[];
  {
    using _lock = lock(hub.db.path);
    posts = ["small", ...Array(5).fill("x".repeat(200_000))].map((body) => team.post("ana", "cy", body));
    const answered = answersSoFar(posts);
    await expectReadsAnswered(team, "bob");
    expect(answered).toEqual([]);
  }
  await Promise.all(posts);
  expect(await team.pending("cy")).toHaveLength(6);
});

test("large requests get the answers and refusals that small ones do", async () => {
  await using team = await startServed();
  await using _hub = await openWithHistory(team.state, 1_000);
  await team.api("cy", "/v1/me/notify", { level: "mentions" });
  const stream = await team.events("cy");
  const crowd = numbered(140_000).map((n) => `@${n}`);
  const body = `@cy ${crowd.join(" ")}`.slice(0, bodyBytesMax);
  const sent = await team.post("ana", "dev", body, { key: "once" });
  expect(sent.receipts.map(({ name }: Json) => name)).toEqual(["bob", "cy"]);
  expect((await stream.bodies(1))[0] === body).toBe(true);
  expect((await team.post("ana", "dev", body, { key: "once" })).id).toBe(sent.id);

  const ids = numbered(1_000).map((n) => n.padStart(12, "0"));
  const refusals = [
    ["/v1/messages", { to: "nobody", body }, 404, 'nobody is named "nobody"'],
    ["/v1/messages", { to: "bob", body, more: 1 }, 400, 'unknown field "more"'],
    ["/v1/acks", { ids }, 404, 'no message has the id "000000000001"'],
    ["/v1/readers/r/settle", { taken: Array(100_000).fill([]) }, 400, 'bad "taken.0": expected string'],
    ["/v1/readers/r/settle", { taken: Array(1_000).fill("x".repeat(200)) }, 410, "the hub does not hold this reader"],
    ["/page/nothing", undefined, 404, 'there is no route GET "/page/nothing"'],
  ] as const;
  for (const [path, input, status, error] of refusals) {
    expect(await team.api("cy", path, input)).toMatchObject({ status, json: { error } });
  }
  expect((await team.api("bob", "/v1/acks", { ids })).json.receipts).toHaveLength(1_000);
  expect(await team.pending("bob")).toHaveLength(1);
});

test("SIGTERM ends it with a search running, a client stalled, both stores locked and its errors unread", async () => {
  await using team = await new Served().enrol();
  await using hub = await openWithHistory(team.state, slowSearch.count, slowSearch.body);
  // Standard error is a pipe that is full, and that nobody reads.
  const fillPipe = "mkfifo errors; exec 2<>errors; dd if=/dev/zero of=errors bs=1 oflag=nonblock 2>/dev/null";
  team.server = team.spawn(["bash", "-c", `${fillPipe}; exec belay hub serve --json --port 0 --as ana`]);
  team.url = JSON.parse((await team.server.waitForLines(1))[0] ?? "").url;
  const stalled = ["GET /v1/stream", "GET /v1/inbox"].map((line) => team.raw("bob", line));
  await team.waitListening("bob");
  answersSoFar([team.fetch("bob", `/v1/messages?search=${search}`)]);
  await indexing(hub);
  using _mail = lock(hub.db.path);
  using _private = lock(`${team.state}/private.db`);
  const answered = answersSoFar([team.post("ana", "cy", "never stored")]);
  await expectReadsAnswered(team, "cy");
  team.server.kill("SIGTERM");
  await waitFor("the server to end", () => team.server.code !== undefined, 12_000);
  for (const socket of stalled) socket.destroy();
  expect([team.server.code, answered]).toEqual([0, []]);
});
