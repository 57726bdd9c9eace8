import { expect, test } from "bun:test";
import * as v from "valibot";
import { operations } from "../../src/hub/table.ts";
import { type Given, inputOf } from "../../src/serve/api/input.ts";
import type { Route } from "../../src/serve/api/route.ts";
import { routes } from "../../src/serve/api/routes.ts";

test("no two routes or tools collide, and each field of a path is an input", () => {
  const names = [
    ...routes.map(({ method, path }) => `${method} ${path.replace(/:\w+/g, ":")}`),
    ...operations.flatMap(({ tool }) => tool?.name ?? []),
  ];
  expect(names).toEqual([...new Set(names)]);
  for (const { route, input } of operations) {
    for (const [, field = ""] of route.matchAll(/:(\w+)/g)) expect(input?.()).toContainKey(field);
  }
});

test("an input is put together from the path, and the query or the body", () => {
  const input = v.strictObject({ id: v.string(), all: v.optional(v.boolean()), limit: v.optional(v.number()) });
  const read = (given: Partial<Given>) => inputOf({ input } as Route, { path: { id: "12" }, query: {}, ...given });
  const body = (text: string) => ({ body: Buffer.from(text) });
  expect(read({ query: { all: "false", limit: "3" } })).toEqual({ id: "12", all: false, limit: 3 });
  expect(read(body('{"id": "another", "all": true}'))).toEqual({ id: "12", all: true });
  expect(read(body(""))).toEqual({ id: "12" });
  expect(() => read({ query: { limit: "three" } })).toThrow('bad "limit": expected number');
  expect(() => read({ query: { other: "1" } })).toThrow('unknown field "other"');
  expect(() => read(body("7"))).toThrow("expected a JSON object");
});
