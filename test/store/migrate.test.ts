import { expect, test } from "bun:test";
import type { StoreFormat } from "../../src/store/format.ts";
import { mailFormat } from "../../src/store/mail.ts";
import { openStore } from "../../src/store/open.ts";
import { privateFormat } from "../../src/store/private.ts";
import { startTeam } from "../support/team.ts";

const steps = [
  "CREATE TABLE t (a); INSERT INTO t VALUES (1)",
  "ALTER TABLE t ADD b DEFAULT 2",
  "UPDATE t SET a = a + b",
];

function format(migrations: string[]): StoreFormat {
  return { applicationId: 7, version: migrations.length, migrations: async () => ({ migrations }) };
}

test("an older store is brought forward step by step, each step once", async () => {
  await using team = await startTeam();
  for (const count of [1, 3]) (await openStore(team.state, "t.db", format(steps.slice(0, count)))).close();
  const db = await openStore(team.state, "t.db", format(steps));
  expect(db.all("SELECT * FROM t")).toEqual([{ a: 3, b: 2 }]);
  db.close();
});

test("a step that fails leaves the store at the step before", async () => {
  await using team = await startTeam();
  (await openStore(team.state, "t.db", format(steps.slice(0, 1)))).close();
  const broken = format([...steps.slice(0, 2), "DELETE FROM t; SELECT missing"]);
  await expect(openStore(team.state, "t.db", broken)).rejects.toThrow("missing");
  const db = await openStore(team.state, "t.db", format(steps.slice(0, 2)));
  expect(db.all("SELECT * FROM t")).toEqual([{ a: 1, b: 2 }]);
  db.close();
});

test("each format's version is its count of steps", async () => {
  for (const { version, migrations } of [mailFormat, privateFormat]) {
    expect((await migrations()).migrations).toHaveLength(version);
  }
});
