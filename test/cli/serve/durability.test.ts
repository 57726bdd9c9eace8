import { expect, test } from "bun:test";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fill } from "../../support/fill.ts";
import { numbered, waitFor } from "../../support/wait.ts";
import { firstBytes, type Served, startOnSocket, startServed } from "./served.ts";

/** Keeps 16 sends in flight until the server fails them. */
function load(team: Served, acknowledged: string[]) {
  const sender = async () => {
    for (let count = 0; count < 5_000; count++) {
      const body = crypto.randomUUID();
      await team.post("ana", "bob", body);
      acknowledged.push(body);
    }
  };
  return Promise.allSettled(Array.from({ length: 16 }, sender));
}

test("kill -9 under load loses no acknowledged message", async () => {
  await using team = await startOnSocket();
  const acknowledged: string[] = [];
  for (const round of [1, 2, 3]) {
    const target = acknowledged.length + 150 * round;
    const senders = load(team, acknowledged);
    await waitFor("load", () => acknowledged.length > target);
    await team.stop("SIGKILL");
    await senders;
    await team.again();
  }
  const stored = await team.pending("bob");
  expect(new Set(acknowledged).difference(new Set(stored)).size).toBe(0);
  expect(new Set(stored).size).toBe(stored.length);
});

test("SIGTERM under load stores exactly what it acknowledged, ends the streams, and exits 0", async () => {
  await using team = await startServed();
  const stream = await team.events("cy");
  const acknowledged: string[] = [];
  const senders = load(team, acknowledged);
  await waitFor("load", () => acknowledged.length > 200);
  await team.stop("SIGTERM");
  await Promise.all([senders, stream.ended]);
  expect([team.server.code, team.server.stderr]).toEqual([0, ""]);
  expect((await team.inbox("bob", "--peek")).sort()).toEqual(acknowledged.sort());
  expect(await team.member("cy")).toMatchObject({ listening: false });
});

test("SIGTERM finishes a request that is half sent, and does not wait for ever on another", async () => {
  await using team = await startServed("--max-connections", "2");
  const body = JSON.stringify({ to: "bob", body: "slow" });
  const begin = () => team.raw("ana", "POST /v1/messages", `Content-Length: ${body.length}`);
  const [slow, stalled] = [begin(), begin()];
  await waitFor("both to be accepted", async () => (await team.api("ana", "/v1/me")).status === 429);
  team.server.kill("SIGTERM");
  await waitFor("the server to say so", async () => (await fetch(`${team.url}/healthz`)).status === 503);
  expect((await team.api("bob", "/v1/me")).status).toBe(503);
  slow.write(body);
  expect(await firstBytes(slow)).toStartWith("HTTP/1.1 201");
  await team.server.done;
  for (const socket of [slow, stalled]) socket.destroy();
  expect(team.server.code).toBe(0);
  expect(team.server.stderr).toContain("accepted requests");
  expect(await team.inbox("bob")).toEqual(["slow"]);
});

test("stalled clients cost bounded memory, and once dropped get everything on return", async () => {
  await using team = await startServed();
  const bodies = numbered(400).map((number) => number.padEnd(100_000, "."));
  await fill(team, "ana", "bob", bodies);
  const before = team.residentMb();
  // Unbounded, these would hold 40 MB each.
  const stalled = numbered(12).map((n) => team.raw("bob", Number(n) % 2 ? "GET /v1/stream" : "GET /v1/inbox"));
  await team.waitListening("bob");
  // The server takes turns, so by the time that one client has had it all, it could have written it all to the rest.
  const brisk = await team.events("bob");
  await brisk.bodies(bodies.length);
  brisk.close();
  expect(team.residentMb() - before).toBeLessThan(240);
  for (const socket of stalled) socket.destroy();
  await team.waitListening("bob", false);
  await team.post("ana", "bob", "while away");
  const returned = await (await team.events("bob")).bodies(bodies.length + 1);
  expect(Bun.deepEquals(returned, [...bodies, "while away"])).toBe(true);
});

test("a send whose answers are lost is stored once", async () => {
  await using team = await startServed();
  let attempts = 0;
  const lossy = createServer(async (request, response) => {
    const body = Buffer.concat(await Array.fromAsync(request));
    const answer = await team.fetch("ana", request.url ?? "", { method: request.method, body });
    if (request.method === "POST" && ++attempts < 3) request.socket.destroy();
    else response.writeHead(answer.status).end(await answer.text());
  }).listen(0, "127.0.0.1");
  try {
    const { port } = await waitFor("the proxy", () => lossy.address() as AddressInfo | null);
    await team.ok(["send", "bob", "once", "--as", "ana"], team.far("ana", { BELAY_URL: `http://127.0.0.1:${port}` }));
  } finally {
    lossy.close();
  }
  expect(attempts).toBe(3);
  expect(await team.pending("bob")).toEqual(["once"]);
});
