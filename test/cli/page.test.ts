import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { Site } from "../serve/page/support.ts";
import type { Json } from "../support/running.ts";
import { repository } from "../support/team.ts";

test("every file of the page is served as it was written, under a strict policy, with no token", async () => {
  await using site = await Site.start();
  const folder = `${repository}/src/serve/page/client`;
  for (const name of readdirSync(folder).filter((file) => file !== "tsconfig.json")) {
    const response = await fetch(`${site.url}/${name === "index.html" ? "" : `assets/${name}`}`);
    expect(await response.text()).toBe(readFileSync(`${folder}/${name}`, "utf8"));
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

  for (const path of ["overview", "messages", "progress?seqs=1", `bodies/${root.id}`]) {
    expect((await fetch(`${site.url}/page/${path}`)).status).toBe(401);
  }
  expect(await found("name=api")).toEqual(["hello"]);
  expect(await found("name=web")).toEqual([]);
  expect(await found("name=belay-alerts")).toEqual(["a notice"]);
  expect(await found("search=secret")).toEqual(["a public secret"]);
  expect((await view(`messages?thread=${post.id}`)).entries).toMatchObject([{ id: post.id, parent: null }]);
  expect((await view("progress?seqs=1,2,3,4")).map(({ seq, replies }: Json) => [seq, replies])).toEqual([
    [1, 1],
    [3, 0],
  ]);
  for (const path of [`bodies/${secret.id}`, `messages?thread=${secret.id}`])
    expect((await get(path)).status).toBe(404);
  expect((await get("messages?after=x")).status).toBe(400);

  const overview = await view("overview");
  expect(overview.unread.map(({ name, count }: Json) => `${name} ${count}`)).toEqual([
    "dev 2",
    "api 1",
    "belay-alerts 1",
  ]);
  expect(overview.needs.map(({ what }: Json) => what)).toEqual(["wrote to you", "a notice", "api asks for you"]);
  expect((await view("overview")).needs).toEqual(overview.needs);
  expect(await site.pending()).toHaveLength(4);

  await site.hub.ack({ name: "lead" }, [post.id]);
  expect((await view("overview")).needs).toEqual(overview.needs.slice(0, 2));
  await site.hub.requeue({ name: "lead" }, [post.id]);
  expect((await view("overview")).needs).toEqual(overview.needs);
});
