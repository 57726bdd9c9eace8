import { expect, test } from "bun:test";
import fc from "fast-check";
import { problems } from "../../src/link/problems.ts";
import { runs } from "../fuzz/support/fuzz.ts";
import { Play, steps } from "./play.ts";
import { contents } from "./stores.ts";

test("whatever machines do while apart, they end alike, and all that was owed is read in order", async () => {
  const property = fc.asyncProperty(steps(), async (steps) => {
    await using play = await Play.of(steps);
    const { world, sent } = play;
    const late = await world.add();
    await world.settle();

    const agreed = contents(late.db);
    expect(agreed.messages).toHaveLength(sent.length);
    for (const { db } of world.hubs) {
      expect(contents(db)).toEqual(agreed);
      expect(problems(db).filter(({ kind }) => kind !== "moved")).toEqual([]);
      const stored = db.all<{ id: string }>("SELECT id FROM messages ORDER BY seq").map(({ id }) => id);
      for (const own of Map.groupBy(sent, ({ hub }) => hub).values()) {
        const ids = own.map(({ id }) => id);
        expect(stored.filter((id) => ids.includes(id))).toEqual(ids);
      }
    }

    for (const { bytes, part } of world.stream.slice()) world.append(bytes, part);
    await world.settle();
    for (const { db } of world.hubs) expect(contents(db)).toEqual(agreed);
    expect(await play.neverRead(steps.length)).toEqual([]);
  });
  await fc.assert(property, runs(30));
});

test("with history pruned and the stream cut short, they still agree on the team, and no unread mail is lost", async () => {
  const property = fc.asyncProperty(steps("prune", "expire"), async (steps) => {
    await using play = await Play.of(steps);
    const [first, ...rest] = play.world.hubs.map(({ db }) => {
      const { names, memberships, receipts } = contents(db);
      return { names, memberships, unread: receipts.filter((receipt) => receipt.endsWith(" 0")) };
    });
    for (const other of rest) expect(other).toEqual(first as typeof other);
    expect(await play.neverRead(steps.length)).toEqual([]);
  });
  await fc.assert(property, runs(30));
});
