import { expect, test } from "bun:test";
import { retryAfterMs } from "../../src/drain/otlp/answer.ts";
import { requestBytesMax, spool, spoolRequestsMax } from "../../src/drain/otlp/spool.ts";
import { readProblems } from "../../src/drain/problems.ts";
import { openPrivateStore } from "../../src/store/private.ts";
import { Team } from "../support/team.ts";

const request = (bytes: number, contentType: string | null = "application/json") =>
  ({ signal: "logs", destination: "a", contentType, contentEncoding: null, body: new Uint8Array(bytes) }) as const;

test("a spool that is full of bytes drops its oldest requests, keeps the turns, and says so", async () => {
  await using team = new Team();
  const db = await openPrivateStore(team.state);
  await db.write(() => spool(db, null, request(100, null)));
  for (let count = 0; count < 3; count++) await db.write(() => spool(db, null, request(24 * 2 ** 20)));
  expect(db.all("SELECT id FROM drain_spool ORDER BY id")).toEqual([{ id: 1 }, { id: 3 }, { id: 4 }]);
  expect(readProblems(db)).toMatchObject([{ message: expect.stringContaining("spool was full") }]);
  expect(() => spool(db, null, request(requestBytesMax + 1))).toThrow("limited");
  db.close();
});

test("a spool that is full of requests drops the oldest", async () => {
  await using team = new Team();
  const db = await openPrivateStore(team.state);
  db.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${spoolRequestsMax})
    INSERT INTO drain_spool (at, signal, bytes, body) SELECT 0, 'traces', 1, x'00' FROM n`);
  await db.write(() => spool(db, null, request(1)));
  expect(db.get("SELECT min(id) AS first, count(*) AS count FROM drain_spool")).toEqual({
    first: 2,
    count: spoolRequestsMax,
  });
  db.close();
});

test("Retry-After is seconds or a date, and anything else leaves it to the backoff", () => {
  const now = Date.parse("2030-01-01T00:00:00Z");
  const headers = [" 3 ", "Tue, 01 Jan 2030 00:00:07 GMT", "Mon, 01 Jan 2001 00:00:00 GMT", "0", "-1", "soon", null];
  expect(headers.map((header) => retryAfterMs(header, now) ?? "none")).toEqual([3000, 7000, ...Array(5).fill("none")]);
});
