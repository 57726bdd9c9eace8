import { expect, test } from "bun:test";
import fc from "fast-check";
import { startOnSocket } from "../cli/serve/served.ts";
import { runs, textOf } from "./support/fuzz.ts";

/** Each route with the fields that it takes. */
const routes: Record<string, string[]> = {
  "POST /v1/messages": ["to", "body", "replyTo", "key"],
  "POST /v1/acks": ["ids"],
  "POST /v1/requeues": ["ids"],
  "POST /v1/me/join": ["rooms", "human"],
  "POST /v1/me/leave": ["rooms"],
  "POST /v1/me/notify": ["level", "room"],
  "GET /v1/messages": ["about", "kind", "since", "search", "thread", "limit", "before", "after"],
  "GET /v1/members": ["room"],
  "GET /v1/inbox": ["limit"],
};

const text = textOf(["bob", "dev", "all", "room", "1", "-", ".", "9".repeat(20), "2026-01-01", '"', "*", " "], 2);
const value = fc.oneof({ weight: 4, arbitrary: text }, fc.array(text, { maxLength: 2 }), fc.jsonValue({ maxDepth: 1 }));

test("any request is answered, or refused as the client's mistake with its cause", async () => {
  await using team = await startOnSocket();
  const requests = fc
    .constantFrom(...Object.entries(routes))
    .chain(([route, fields]) => fc.tuple(fc.constant(route), fc.dictionary(fc.constantFrom(...fields), value)));
  await fc.assert(
    fc.asyncProperty(requests, async ([route, fields]) => {
      const [method, path] = route.split(" ");
      const query = new URLSearchParams(
        Object.entries(fields).map(([key, each]) => [key, JSON.stringify(each).replace(/^"|"$/g, "")]),
      );
      const { status, json } = await (method === "GET"
        ? team.api("ana", `${path}?${query}`)
        : team.api("ana", path, fields));
      expect([200, 201, 400, 404, 409]).toContain(status);
      if (status >= 400) expect(json).toMatchObject({ code: expect.any(String), error: expect.stringMatching(/\w/) });
      if (status === 201) expect((await team.api("ana", `/v1/messages/${json.id}`)).json.body).toBe(fields.body);
    }),
    runs(500),
  );
  expect(team.server.stderr).toBe("");
});
