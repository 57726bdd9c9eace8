import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { expectError } from "../../support/expect.ts";
import { waitFor } from "../../support/wait.ts";
import { firstBytes, startServed } from "./served.ts";

test("a token is printed once, stored hashed, and works at once", async () => {
  await using team = await startServed();
  const [token = ""] = (await team.ok(["hub", "token", "@Bob"])).lines;
  expect((await team.api(token, "/v1/me")).json.name).toBe("bob");
  expect((await team.api("bob", "/v1/me")).status).toBe(200);
  const files = readdirSync(team.state, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.map(({ name }) => name)).toContain("private.db");
  for (const { parentPath, name } of files) expect(readFileSync(`${parentPath}/${name}`).includes(token)).toBe(false);
  expectError(await team.belay(["hub", "token", "bobb"]), 2, 'did you mean "bob"');
  expectError(await team.belay(["hub", "token", "dev"]), 2, "is a room");
  expectError(await team.belay(["hub", "token", "bobb", "--revoke"]), 2, "nobody is named");
});

test("one name's token cannot send or ack as another", async () => {
  await using team = await startServed();
  const { id } = await team.post("ana", "bob", "for bob");
  const post = await team.post("ana", "dev", "for all");
  expect((await team.api("cy", "/v1/messages", { to: "bob", body: "forged", from: "ana" })).status).toBe(400);
  expect((await team.api("cy", "/v1/acks", { ids: [id] })).status).toBe(404);
  expect((await team.api("cy", "/v1/acks", { ids: [post.id] })).json.receipts).toMatchObject([{ name: "cy" }]);
  for (const args of [["send", "bob", "forged"], ["inbox"], ["hub", "ack", id], ["hub", "leave", "dev"]]) {
    expectError(await team.belay([...args, "--as", "bob"], team.far("cy")), 3, 'speaks only as "cy"');
  }
  expectError(await team.belay(["inbox"], team.far("cy", { BELAY_AS: "bob" })), 3, 'speaks only as "cy"');
  await team.ok(["inbox"], team.far("cy", { BELAY_AS: "Cy" }));
  expectError(await team.belay(["hub", "remove", "bob", "--force"], team.far("cy")), 3, "a token cannot");
  expect(await team.pending("bob")).toEqual(["for bob", "for all"]);
});

test("one name's token cannot read another's direct messages, or tell that they exist", async () => {
  await using team = await startServed();
  const post = await team.post("ana", "dev", "public");
  const { id } = await team.post("ana", "bob", "secret", { replyTo: post.id, key: "k" });
  for (const query of ["", "about=ana", "about=bob", "search=secret", "search=sec*", `thread=${post.id}`]) {
    const { status, json } = await team.api("cy", `/v1/messages?${query}`);
    expect(status).toBe(200);
    expect(JSON.stringify(json)).not.toContain("secret");
  }
  expect(await team.pending("cy")).toEqual(["public"]);
  expect((await team.api("cy", "/v1/messages?visibleTo=bob")).status).toBe(400);
  const open = (repliesTo: string) => ({ method: "PUT", body: JSON.stringify({ repliesTo }) });
  const asks = [
    (id: string) => team.api("cy", `/v1/messages/${id}`),
    ...["thread", "before", "after"].map((name) => (id: string) => team.api("cy", `/v1/messages?${name}=${id}`)),
    ...["acks", "requeues"].map((path) => (id: string) => team.api("cy", `/v1/${path}`, { ids: [id] })),
    (id: string) => team.api("cy", "/v1/messages", { to: "cy", body: "x", replyTo: id, key: "k" }),
    async (id: string) => ({ json: await (await team.fetch("cy", "/v1/readers/r", open(id))).json() }),
  ];
  for (const ask of asks) {
    const missing = JSON.stringify(await ask("000000000000"));
    expect(missing).toContain("no message has the id");
    expect(JSON.stringify(await ask(id)).replace(id, "000000000000")).toBe(missing);
  }
});

test("one name's token cannot use another's reader", async () => {
  await using team = await startServed();
  await team.post("ana", "bob", "secret");
  const held = await team.fetch("bob", "/v1/readers/r", { method: "PUT" });
  expect((await team.api("cy", "/v1/readers/r/take", { limit: 1 })).status).toBe(410);
  await team.fetch("cy", "/v1/readers/r", { method: "DELETE" });
  expect((await team.api("bob", "/v1/readers/r/take", { limit: 1 })).json.messages).toHaveLength(1);
  await held.body?.cancel();
});

test("one name's reader cannot mark another's mail, nor its markers confirm it", async () => {
  await using team = await startServed();
  const { id } = await team.post("ana", "bob", "secret");
  const open = (name: string) => team.fetch(name, "/v1/readers/r", { method: "PUT" });
  const held = [await open("bob"), await open("cy")];
  const offers = [{ id, marker: "m", session: "s", via: "hook" }];
  const state = async () => (await team.api("bob", `/v1/messages/${id}`)).json.receipts[0].state;
  const deliver = async (name: string) => {
    expect((await team.api(name, "/v1/readers/r/offer", { offers })).status).toBe(200);
    expect((await team.api(name, "/v1/readers/r/settle", { taken: [id] })).status).toBe(200);
  };
  await deliver("cy");
  expect(await state()).toBe("pending");
  await deliver("bob");
  expect((await team.api("cy", "/v1/offers")).json.offers).toEqual([]);
  for (const action of ["confirm", "redeliver"]) {
    expect((await team.api("cy", `/v1/offers/${action}`, { markers: ["m"] })).json.ids).toEqual([]);
  }
  expect(await state()).toBe("delivered");
  expect((await team.api("bob", "/v1/offers/confirm", { markers: ["m"] })).json.ids).toEqual([id]);
  for (const { body } of held) await body?.cancel();
});

test("revoking ends the name's tokens and open streams, and no others", async () => {
  await using team = await startServed();
  const streams = [await team.events("bob"), await team.events("bob", "/v1/changes")];
  const other = await team.events("ana");
  const watcher = team.start(["watch", "--owner", "none"], team.far("cy"));
  await team.waitListening("cy");
  expect(await team.json(["hub", "token", "bob", "--revoke"])).toEqual([{ name: "bob", revoked: 1 }]);
  await team.post("cy", "bob", "too late");
  await Promise.all(streams.map(({ ended }) => ended));
  expect(streams[0]?.seen).toMatchObject([{ event: "error", data: { code: "unauthorized" } }]);
  expect((await team.api("bob", "/v1/inbox")).status).toBe(401);
  await team.post("cy", "ana", "still here");
  expect(await other.bodies(1)).toEqual(["still here"]);
  await team.ok(["hub", "token", "cy", "--revoke"]);
  expectError(await watcher.done, 3, "revoked");
  await team.waitListening("cy", false);
});

test("a request that was begun before the revocation is refused when its body comes", async () => {
  await using team = await startServed("--max-connections", "1");
  const body = JSON.stringify({ to: "ana", body: "late" });
  const slow = team.raw("bob", "POST /v1/messages", `Content-Length: ${body.length}`);
  await waitFor("it to be accepted", async () => (await team.api("bob", "/v1/me")).status === 429);
  await team.ok(["hub", "token", "bob", "--revoke"]);
  slow.write(body);
  expect(await firstBytes(slow)).toStartWith("HTTP/1.1 401");
  slow.destroy();
});

test("a removed name's token does not pass to a later name of that spelling", async () => {
  await using team = await startServed();
  await team.post("ana", "bob", "for the first bob");
  const stream = await team.events("bob");
  await team.ok(["hub", "remove", "bob", "--force"]);
  await stream.ended;
  expect((await team.api("bob", "/v1/messages", { to: "ana", body: "back" })).status).toBe(401);
  await team.ok(["hub", "join", "--as", "bob"]);
  expect((await team.api("bob", "/v1/me")).status).toBe(401);
  const [{ token }] = await team.json(["hub", "token", "bob"]);
  expect((await team.api(token, "/v1/messages")).json.messages).toEqual([]);
});

test("the link signs a person in, registers them only then, and ends with its server", async () => {
  await using team = await startServed("--as", "dee");
  const { url, link, as } = team.server.json[0];
  const [page, token] = link.split("#token=");
  expect([page, as]).toEqual([`${url}/`, "dee"]);
  expect(await team.member("dee")).toBeUndefined();
  expect((await team.api(token, "/v1/me")).json).toMatchObject({ name: "dee", human: true });
  await team.stop();
  await team.serve("--port", "0");
  expect((await team.api(token, "/v1/me")).status).toBe(401);
});
