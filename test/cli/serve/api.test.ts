import { expect, test } from "bun:test";
import { fill } from "../../support/fill.ts";
import type { Json } from "../../support/running.ts";
import { numbered, waitFor } from "../../support/wait.ts";
import { startServed } from "./served.ts";

test("mail crosses between HTTP and local commands, and only an ack marks it", async () => {
  await using team = await startServed();
  const stream = await team.events("bob");
  const sent = await team.api("ana", "/v1/messages", { to: "@bob", body: "over HTTP", replyTo: null });
  expect(sent).toMatchObject({ status: 201, json: { from: "ana", to: "bob", kind: "direct", replyTo: null } });
  await team.send("cy", "dev", "from a shell");
  expect(await stream.bodies(2)).toEqual(["over HTTP", "from a shell"]);
  expect(await team.pending("bob")).toEqual(["over HTTP", "from a shell"]);
  expect((await team.api("bob", "/v1/inbox?limit=1")).json.messages).toHaveLength(1);
  expect((await team.api("bob", "/v1/acks", { ids: [sent.json.id] })).status).toBe(200);
  expect(await team.inbox("bob")).toEqual(["from a shell"]);
  expect((await team.api("bob", "/v1/inbox")).json).toEqual({ messages: [] });
});

test("the inbox is whole however long it is", async () => {
  await using team = await startServed();
  await fill(team, "ana", "bob", numbered(3_000));
  expect(await team.pending("bob")).toEqual(numbered(3_000));
});

test("curl can send and follow, and no body forges an event or reaches the terminal raw", async () => {
  await using team = await startServed();
  const curl = (name: string, ...args: string[]) =>
    team.spawn(["curl", "-sN", "-H", `Authorization: Bearer ${team.tokens[name]}`, ...args]);
  const following = curl("bob", `${team.url}/v1/stream`);
  const body = "one\n\nevent: message\ndata: {}\r\x1b[2J\u009b";
  await curl("ana", `${team.url}/v1/messages`, "-d", JSON.stringify({ to: "bob", body })).done;
  await waitFor("the event", () => following.stdout.endsWith("}\n\n"));
  const data = following.lines.filter((line) => line.startsWith("data: "));
  expect(data.map((line) => JSON.parse(line.slice(6)).body)).toEqual([body]);
  expect(following.lines.join("")).not.toMatch(/\p{Cc}/u);
});

test("a name's streams count as its one listener, until the last of them ends", async () => {
  await using team = await startServed();
  const [one, two] = [await team.events("bob"), await team.events("bob")];
  await team.post("ana", "bob", "1");
  expect([await one.bodies(1), await two.bodies(1)]).toEqual([["1"], ["1"]]);
  one.close();
  expect((await team.belay(["watch", "--as", "bob", "--owner", "none"])).code).toBe(3);
  two.close();
  await team.waitListening("bob", false);
  await team.start(["watch", "--as", "bob", "--owner", "none"]).waitForLines(1);
  expect(await team.api("bob", "/v1/stream")).toMatchObject({ status: 409, json: { code: "refused" } });
});

test("the change signal fires for what is no mail of mine, and makes me no listener", async () => {
  await using team = await startServed();
  const changes = await team.events("ana", "/v1/changes");
  const fires = async (action: () => Promise<Json>) => {
    const before = changes.seen.length;
    const result = await action();
    await changes.bodies(before + 1);
    return result;
  };
  await changes.bodies(1);
  const { id } = await fires(() => team.post("ana", "bob", "mine"));
  await fires(() => team.ok(["hub", "ack", id, "--as", "bob"]));
  await fires(() => team.api("bob", "/v1/me/activity", { host: "claude", state: "working" }));
  expect(await team.member("ana")).toMatchObject({ listening: false });
});

test("the server follows the config, and outlives a broken one", async () => {
  await using team = await startServed();
  const rooms = async () => (await team.api("bob", "/v1/me/join", {})).json.rooms.map(({ name }: Json) => name);
  team.configure('[members.bob]\nrooms = ["ops"]\n');
  await waitFor("the new room", async () => (await rooms()).includes("ops"));
  team.configure("[members");
  await waitFor("the warning", () => team.server.stderr.includes("keeping the config as it was"));
  expect(await rooms()).toEqual(["dev", "ops"]);
});

test("bad requests are explained, and store nothing", async () => {
  await using team = await startServed();
  const cases: [string | Uint8Array, number, string][] = [
    ["{", 400, "not JSON"],
    [Buffer.from('{"to":"bob","body":"\xff"}', "latin1"), 400, "not JSON in UTF-8"],
    ["null", 400, "expected a JSON object"],
    ['{"to":"bob"}', 400, '"body" is missing'],
    ['{"to":"bob","body":7}', 400, 'bad "body": expected string'],
    ['{"to":"bob","body":""}', 400, "empty"],
    ['{"to":"bob","body":"\\ud800"}', 400, "not UTF-8"],
    ['{"to":"a b","body":"x"}', 400, "a name is"],
    ['{"to":"bob","body":"x","reply_to":"x"}', 400, 'unknown field "reply_to"'],
    ['{"to":"bobb","body":"x"}', 404, "nobody is named"],
  ];
  for (const [body, status, error] of cases) {
    const response = await team.fetch("ana", "/v1/messages", { method: "POST", body });
    expect([response.status, await response.json()]).toMatchObject([status, { error: expect.stringContaining(error) }]);
  }
  expect((await team.api("ana", "/v1/messages?limit=-1")).status).toBe(400);
  expect((await team.api("ana", "/v1/nothing")).status).toBe(404);
  expect(await team.pending("bob")).toEqual([]);
  expect(team.server.stderr).toBe("");
});

test("an empty value in a query counts as left out", async () => {
  await using team = await startServed();
  await team.post("ana", "bob", "hi");
  for (const path of ["/v1/inbox?limit=", "/v1/messages?about=&kind=&since=&search=&thread=&limit=&before=&after="]) {
    expect((await team.api("bob", path)).json.messages).toMatchObject([{ body: "hi" }]);
  }
});

test("the OpenAPI document describes the routes, and each of them but /healthz needs a token", async () => {
  await using team = await startServed();
  const { paths } = (await team.api("ana", "/v1/openapi.json")).json;
  const send = paths["/v1/messages"].post;
  expect(send.requestBody.content["application/json"].schema.required).toEqual(["to", "body"]);
  expect(send.responses[201].content["application/json"].schema.required).toContain("receipts");
  expect(paths["/v1/stream"].get.responses[200].content).toContainKey("text/event-stream");
  const strangers = [{}, { authorization: "Bearer belay_0" }, { cookie: `token=${team.tokens.ana}` }];
  for (const [path, operations] of Object.entries<object>(paths)) {
    for (const method of Object.keys(operations)) {
      for (const headers of strangers) {
        const { status } = await fetch(`${team.url}${path}?token=${team.tokens.ana}`, { method, headers });
        expect([method, path, status]).toEqual([method, path, path === "/healthz" ? 200 : 401]);
      }
    }
  }
});

test("a browser is never told that another origin may call", async () => {
  await using team = await startServed();
  const headers = { origin: "http://127.0.0.1:1", "access-control-request-headers": "authorization" };
  const response = await fetch(`${team.url}/v1/messages`, { method: "OPTIONS", headers });
  expect(response.ok).toBe(false);
  expect([...response.headers.keys()].filter((name) => /^access-control|cookie/.test(name))).toEqual([]);
});
