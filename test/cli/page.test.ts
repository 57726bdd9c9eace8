import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { Site } from "../serve/page/support.ts";
import type { Json } from "../support/running.ts";
import { repository } from "../support/team.ts";

test("the page's files are served as they were built, under a strict policy, with no token", async () => {
  await using site = await Site.start();
  const files = {
    "": "src/web/index.html",
    "assets/icon.svg": "src/web/icon.svg",
    "assets/main.js": "dist/web/main.js.txt",
    "assets/main.css": "dist/web/main.css.txt",
  };
  for (const [path, file] of Object.entries(files)) {
    const response = await fetch(`${site.url}/${path}`);
    expect(await response.text()).toBe(readFileSync(`${repository}/${file}`, "utf8"));
    const policy = response.headers.get("content-security-policy");
    expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
    expect(policy).not.toContain("unsafe");
  }
  expect((await fetch(`${site.url}/assets/constructor`)).ok).toBe(false);
});

test("the page's views need a token, show only what its name may see, and mark nothing", async () => {
  await using site = await Site.start();
  const root = await site.send("lead", "dev", "a public secret");
  const secret = await site.send("api", "web", "a private secret");
  const post = await site.send("api", "dev", "about that, @lead.", { replyTo: secret.id });
  await site.send("api", "web", "an aside", { replyTo: post.id });
  await site.send("web", "dev", "@leader is someone else");
  await site.send("api", "lead", "hello", { replyTo: root.id });
  await site.hub.tellPeople("a notice");
  const headers = { authorization: `Bearer ${await site.token("lead")}` };
  const get = (path: string) => fetch(`${site.url}/page/${path}`, { headers });
  const view = async (path: string): Promise<Json> => (await get(path)).json();
  const found = async (query: string) => (await view(`messages?${query}`)).entries.map(({ body }: Json) => body);

  for (const path of ["events", "tasks", "overview", "messages", "progress?seqs=1", `bodies/${root.id}`]) {
    expect((await fetch(`${site.url}/page/${path}`)).status).toBe(401);
  }
  expect(await found("name=api")).toEqual(["hello"]);
  expect(await found("name=web")).toEqual([]);
  expect(await found("name=belay-alerts")).toEqual(["a notice"]);
  expect(await found("search=secret")).toEqual(["a public secret"]);
  expect((await view(`messages?thread=${post.id}`)).entries).toMatchObject([
    { id: post.id, parent: null, threadLink: post.id },
  ]);
  expect((await view("messages?name=api")).entries).toMatchObject([{ threadLink: root.id }]);
  expect((await view("progress?seqs=1,2,3,4")).map(({ seq, replies }: Json) => [seq, replies])).toEqual([
    [1, 1],
    [3, 0],
  ]);
  for (const path of [`bodies/${secret.id}`, `messages?thread=${secret.id}`])
    expect((await get(path)).status).toBe(404);
  for (const path of ["agent?name=api", "screen?name=api"]) expect((await get(path)).status).toBe(403);
  expect((await get("messages?after=x")).status).toBe(400);

  const overview = await view("overview");
  expect(overview.conversations.map(({ name, unread }: Json) => `${name} ${unread}`)).toEqual([
    "api 1",
    "belay-alerts 1",
    "dev 2",
  ]);
  expect(overview.calls.map(({ from, why }: Json) => `${from} ${why}`)).toEqual([
    "api wrote",
    "belay-alerts wrote",
    "api asks",
  ]);
  expect((await view("overview")).calls).toEqual(overview.calls);
  expect(await site.pending()).toHaveLength(4);

  await site.hub.ack({ name: "lead" }, [post.id]);
  expect((await view("overview")).calls).toEqual(overview.calls.slice(0, 2));
  await site.hub.requeue({ name: "lead" }, [post.id]);
  expect((await view("overview")).calls).toEqual(overview.calls);
});

test("the page's stream gives an overview, and then only what has changed [Deno too]", async () => {
  await using site = await Site.start();
  const { body } = await fetch(`${site.url}/page/events`, {
    headers: { authorization: `Bearer ${await site.token("lead")}` },
  });
  const stream = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  const next = async (type: string): Promise<Json> =>
    JSON.parse((await stream?.read())?.value?.data ?? "").find((event: Json) => event.type === type) ?? next(type);
  expect((await next("overview")).overview.team).toHaveLength(3);
  await site.send("api", "web", "hello");
  expect(await next("team")).toEqual({ type: "team", put: [expect.objectContaining({ name: "web", unread: 1 })] });
  await site.hub.remove("web", { force: true });
  expect((await next("team")).order).toEqual(["api", "lead"]);
  await stream?.cancel();
});

test("an operator acts over loopback, and only reads over a socket", async () => {
  await using site = await Site.start();
  const unix = `${site.team.root}/hub.sock`;
  await site.team.start(["hub", "serve", "--socket", unix]).waitForLines(1);
  const headers = { authorization: `Bearer ${await site.operatorToken()}` };
  const init = { method: "POST", headers, body: '{"ids":[]}' };
  expect((await fetch(`${site.url}/v1/needs/dismiss`, init)).status).toBe(200);
  for (const path of ["needs/dismiss", "needs/x/approve", "needs/x/deny", "agents/api/restart", "agents/api/stop"]) {
    const response = await fetch(`http://localhost/v1/${path}`, { ...init, unix });
    expect([response.status, ((await response.json()) as Json).error]).toEqual([403, expect.stringContaining("TLS")]);
  }
  expect((await fetch("http://localhost/page/agent?name=api", { headers, unix })).status).toBe(200);
});

const ownAddress = Object.values(networkInterfaces())
  .flat()
  .find((it) => it?.family === "IPv4" && !it.internal)?.address;

test.skipIf(!ownAddress)("at this machine's network address, an operator acts only over TLS [Deno too]", async () => {
  await using site = await Site.start();
  const { team } = site;
  const key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem";
  await team.shell(
    `openssl req -x509 -days 1 -subj /CN=hub -addext subjectAltName=IP:${ownAddress} ${key} -out cert.pem`,
  );
  const curl = ["curl", "-s", "--cacert", "cert.pem", "-H", `Authorization: Bearer ${await site.operatorToken()}`];
  const dismiss = async (...tls: string[]) => {
    const server = team.start(["hub", "serve", "--bind", `${ownAddress}`, "--port", "0", "--json", ...tls]);
    await server.waitForLines(1);
    const request = ["-H", "X-Forwarded-For: 127.0.0.1", "-d", '{"ids":[]}', `${server.json[0].url}/v1/needs/dismiss`];
    return JSON.parse((await team.spawn([...curl, ...request]).done).stdout);
  };
  expect(await Promise.all([dismiss(), dismiss("--cert", "cert.pem", "--key", "key.pem")])).toMatchObject([
    { error: expect.stringContaining("need TLS") },
    { needs: [] },
  ]);
});

test("following the hint of hub token for a second person makes a person", async () => {
  await using site = await Site.start();
  const { stderr } = await site.team.belay(["hub", "token", "kim"]);
  await site.team.shell(stderr.match(/belay hub join.*?(?= for a person)/)?.[0] ?? "false");
  const headers = { authorization: `Bearer ${await site.token("kim")}` };
  const { team }: Json = await (await fetch(`${site.url}/page/overview`, { headers })).json();
  expect(team.find(({ name }: Json) => name === "kim")).toMatchObject({ human: true, state: null });
});
