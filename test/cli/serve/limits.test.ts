import { expect, test } from "bun:test";
import { bodyBytesMax } from "../../../src/hub/limits.ts";
import { requestBytesMax } from "../../../src/serve/limits.ts";
import { fill } from "../../support/fill.ts";
import type { Json } from "../../support/running.ts";
import { numbered, waitFor } from "../../support/wait.ts";
import { firstBytes, startServed } from "./served.ts";

test("a body past the limit is a 413, without waiting for the rest of it", async () => {
  await using team = await startServed();
  const over = await team.api("ana", "/v1/messages", { to: "bob", body: "x".repeat(bodyBytesMax + 1) });
  expect(over).toMatchObject({ status: 413, json: { code: "too_large" } });
  const declared = team.raw("ana", "POST /v1/messages", "Content-Length: 9000000000");
  expect(await firstBytes(declared)).toStartWith("HTTP/1.1 413");
  const unending = team.raw("ana", "POST /v1/messages", "Transfer-Encoding: chunked");
  unending.write(`${(requestBytesMax + 1).toString(16)}\r\n${" ".repeat(requestBytesMax + 1)}\r\n`);
  expect(await firstBytes(unending)).toStartWith("HTTP/1.1 413");
  for (const socket of [declared, unending]) socket.destroy();
  expect((await team.post("ana", "bob", "x".repeat(bodyBytesMax))).body).toHaveLength(bodyBytesMax);
});

test("a name past its rate gets 429 while others go on, and the command line waits its turn", async () => {
  await using team = await startServed("--max-rate", "2");
  const answers = await Promise.all(numbered(40).map(() => team.fetch("ana", "/v1/me")));
  expect(answers.find(({ status }) => status === 429)?.headers.get("retry-after")).toBe("1");
  expect((await team.api("bob", "/v1/me")).status).toBe(200);
  await team.ok(["send", "bob", "patient"], team.far("ana"));
  expect(await team.pending("bob")).toEqual(["patient"]);
});

test("a name past its connections gets 429 until one closes", async () => {
  await using team = await startServed("--max-connections", "2");
  const [first] = [await team.events("bob"), await team.events("bob", "/v1/changes")];
  expect(await team.api("bob", "/v1/stream")).toMatchObject({ status: 429, json: { code: "busy" } });
  expect((await team.api("ana", "/v1/me")).status).toBe(200);
  first.close();
  await waitFor("room for another", async () => (await team.api("bob", "/v1/me")).status === 200);
});

test("a client that stalls on history stays counted, and the page is whole for one that reads", async () => {
  await using team = await startServed("--max-connections", "1");
  // Spelled out in JSON, these are several times what the kernel buffers for a connection.
  const body = "\u0001".repeat(1_000_000);
  await fill(team, "ana", "bob", Array(6).fill(body));
  const stalled = team.raw("bob", "GET /v1/messages");
  const head = await new Promise((resolve) => stalled.once("readable", () => resolve(String(stalled.read(12)))));
  expect(head).toBe("HTTP/1.1 200");
  expect((await team.api("bob", "/v1/me")).status).toBe(429);
  stalled.destroy();
  await waitFor("room for another", async () => (await team.api("bob", "/v1/me")).status === 200);
  const { messages, more } = (await team.api("ana", "/v1/messages")).json;
  expect([messages.map((message: Json) => message.body === body), more]).toEqual([Array(5).fill(true), true]);
});

test("clients that hang up at any point leave nothing held", async () => {
  await using team = await startServed("--max-connections", "1");
  const free = () => waitFor("the connection to be free", async () => (await team.api("bob", "/v1/me")).status === 200);
  const heads = [
    ["GET /v1/stream"],
    ["HEAD /v1/stream"],
    ["GET /v1/inbox"],
    ["GET /v1/messages"],
    ["PUT /v1/readers/r", "Content-Length: 0"],
    ["POST /v1/messages", "Content-Length: 100"],
  ];
  for (const [line = "", ...headers] of heads) {
    for (const _ of numbered(5)) {
      const socket = team.raw("bob", line, ...headers);
      await new Promise((resolve) => socket.write("", resolve));
      socket.destroy();
      await free();
    }
  }
  await team.waitListening("bob", false);
  expect(team.server.stderr).toBe("");
});
