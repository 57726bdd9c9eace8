/** How long other clients wait while the server does the heaviest things that it permits. */
import { Database } from "bun:sqlite";
import { bodyBytesMax, listItemsMax } from "../src/hub/limits.ts";
import { LocalHub } from "../src/hub/local/local-hub.ts";
import { requestBytesMax } from "../src/serve/limits.ts";
import { writeHistory } from "../test/support/history.ts";
import { startBelay } from "./serve/brokers.ts";
import type { Benchmark } from "./support.ts";

const history = 100_000;
const listeners = 200;
const waitMsMax = 200;

/** None of these grows with the history, so all of the time is waiting. `/v1/rooms` needs one of the server's threads. */
const probes = ["/healthz", "/v1/inbox", "/v1/rooms"];

const numbered = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

const json = (value: unknown) => Buffer.from(JSON.stringify(value));
const post = (to: string, text: string) => json({ to, body: text.slice(0, bodyBytesMax) });

export default (async function* (scratch) {
  const crowd = numbered(listeners, (index) => `member${index}`);
  const members = { bob: ["own"], cy: [], ...Object.fromEntries(crowd.map((name) => [name, ["crowd"]])) };
  await using server = await startBelay(scratch, members);
  const hub = await LocalHub.open(scratch.state);
  await writeHistory(hub, history, "printf('a%d a%d a%d and another answer about an API', i, i * 7, i * 13)");
  await hub.close();

  const ask = (as: string, path: string, body?: Uint8Array) =>
    fetch(server.url + path, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${server.token(as)}` },
      body,
    });
  const request = (as: string, path: string, body?: Uint8Array, status = body ? 201 : 200) => {
    return async () => {
      const response = await ask(as, path, body);
      await response.body?.pipeTo(new WritableStream());
      if (response.status !== status) throw new Error(`${path.slice(0, 40)} gave ${response.status}`);
    };
  };
  const whileLocked = async () => {
    const db = new Database(hub.db.path);
    db.exec("PRAGMA busy_timeout = 15000; BEGIN IMMEDIATE");
    await Promise.all([
      request("ana", "/v1/messages", post("ana", "waits"))(),
      Bun.sleep(1_000).then(() => db.close()),
    ]);
  };
  let streams: Response[] = [];
  const openStreams = async () => {
    streams = await Promise.all(crowd.map((name) => ask(name, "/v1/stream")));
  };
  const fanOut = async () => {
    const heard = streams.map(async ({ body }) => {
      let bytes = 0;
      for await (const chunk of body ?? []) {
        bytes += chunk.length;
        if (bytes > bodyBytesMax) return;
      }
    });
    await Promise.all([...heard, request("ana", "/v1/messages", post("crowd", "word ".repeat(bodyBytesMax / 4)))()]);
  };

  const prefixes = encodeURIComponent(numbered(64, (index) => `a${".".repeat(index)}*`).join(" "));
  const mentions = numbered(200_000, (index) => `@${index.toString(36)}`).join(" ");
  const ids = numbered(listItemsMax, (index) => String(index + 1).padStart(12, "0"));
  const offers = ids.map((id) => ({ id, marker: "m", session: "s", via: "hook" }));
  const wide = Buffer.from(`{${numbered(requestBytesMax / 12, (index) => `"${index.toString(36)}_":[]`)}}`);
  const offer = async () => {
    const headers = { authorization: `Bearer ${server.token("bob")}` };
    const reader = await fetch(`${server.url}/v1/readers/r`, { method: "PUT", headers });
    await request("bob", "/v1/readers/r/take", json({ limit: history }), 200)();
    await request("bob", "/v1/readers/r/offer", json({ offers }), 200)();
    await request("bob", "/v1/readers/r/settle", json({ taken: ids }), 200)();
    await reader.body?.cancel();
  };
  const jobs = {
    "the start of the first thread": request("bob", "/v1/rooms"),
    "a write that waits for the lock": whileLocked,
    "a first search of 100,000": request("bob", "/v1/messages?search=answer"),
    "a search of 64 prefixes": request("bob", `/v1/messages?search=${prefixes}`),
    "the page's search of 64 prefixes": request("bob", `/page/messages?search=${prefixes}`),
    "the page's overview of 100,000 unread": request("bob", "/page/overview"),
    "an inbox of 100,000": request("bob", "/v1/inbox"),
    "a 1 MiB post of mentions": request("ana", "/v1/messages", post("own", mentions)),
    "200 streams that open at once": openStreams,
    "a 1 MiB post to 200 streams": fanOut,
    "6 MiB of wide JSON": request("bob", "/v1/readers/r/settle", wide, 400),
    "10,000 offers, settled": offer,
    "10,000 requeues": request("bob", "/v1/requeues", json({ ids }), 200),
  };

  for (const [name, job] of Object.entries(jobs)) {
    let running = true;
    let slowestMs = 0;
    const start = performance.now();
    const probing = probes.map(async (path) => {
      for (; running; await Bun.sleep(10)) {
        const asked = performance.now();
        await request("cy", path)();
        slowestMs = Math.max(slowestMs, performance.now() - asked);
      }
    });
    await job().finally(() => {
      running = false;
    });
    const detail = `the job took ${Math.round(performance.now() - start)} ms`;
    await Promise.all(probing);
    yield { name: `slowest read beside ${name}`, value: slowestMs, unit: "ms", atMost: waitMsMax, detail };
  }
} satisfies Benchmark);
