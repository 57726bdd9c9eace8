import { expect, spyOn, test } from "bun:test";
import { renameSync } from "node:fs";
import { StoreFile } from "../../src/store/file.ts";
import { openMailStore } from "../../src/store/mail.ts";
import { busy, LockedError, LockQueue, limitLockWaits } from "../../src/store/waiting.ts";
import { Team } from "../support/team.ts";

async function locked(team: Team) {
  const [holder, db] = [await openMailStore(team.state), await openMailStore(team.state)];
  holder.exec("BEGIN IMMEDIATE");
  const add = (name: string, signal?: AbortSignal) =>
    db.write(() => db.run("INSERT INTO names (name, kind) VALUES (?, 'room')", name), { signal });
  return {
    db,
    add,
    free: () => holder.exec("COMMIT"),
    names: () => holder.all<{ name: string }>("SELECT name FROM names ORDER BY id").map(({ name }) => name),
    [Symbol.dispose]: () => [holder, db].forEach((connection) => void connection.close()),
  };
}

test("writes wait in order, and one that was given up never lands", async () => {
  await using team = new Team();
  using store = await locked(team);
  const stop = new AbortController();
  const writes = [store.add("a"), store.add("b", stop.signal), store.add("c")];
  stop.abort();
  store.free();
  const settled = await Promise.allSettled([...writes, store.add("d")]);
  expect(settled[1]).toMatchObject({ reason: expect.any(LockedError) });
  expect(store.names()).toEqual(["a", "c", "d"]);
});

test("once the allowance is spent, a write goes through only if the lock is free", async () => {
  await using team = new Team();
  using store = await locked(team);
  using _waits = limitLockWaits(20);
  for (const name of ["a", "b"]) await expect(store.add(name)).rejects.toBeInstanceOf(LockedError);
  store.free();
  await store.add("c");
  expect(store.names()).toEqual(["c"]);
});

test("closing ends the waits, and no change can be made outside a write", async () => {
  await using team = new Team();
  const db = await openMailStore(team.state);
  using store = await locked(team);
  expect(() => db.run("DELETE FROM names")).toThrow("inside Database.write");
  const waiting = db.write(() => db.run("INSERT INTO names (name, kind) VALUES ('a', 'room')"));
  db.close();
  store.free();
  await expect(waiting).rejects.toBeInstanceOf(LockedError);
  expect(store.names()).toEqual([]);
});

test("tries grow far apart only while the lock goes from one writer to another", async () => {
  async function delays(crowded: boolean): Promise<unknown[]> {
    let tries = 0;
    using timers = spyOn(globalThis, "setTimeout");
    await new LockQueue("store", () => (crowded ? tries : 0)).run(() => {
      if (++tries <= 9) throw busy;
    });
    return timers.mock.calls.map(([, delayMs]) => delayMs);
  }
  expect(await delays(false)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 8]);
  expect(await delays(true)).toEqual([1, 3, 7, 15, 31, 63, 100, 100, 100]);
});

test("those under whom a replaced store is closed are told that it was replaced", async () => {
  await using team = new Team();
  using store = await locked(team);
  const waiting = store.add("a");
  renameSync(`${team.state}/mail`, `${team.state}/aside`);
  store.db.close();
  await expect(waiting).rejects.toThrow("was deleted or replaced");
  await expect(store.add("b")).rejects.toThrow("was deleted or replaced");
  expect(() => store.db.get("SELECT 1")).toThrow("was deleted or replaced");
});

test("a store that is moved just as it is opened counts as replaced, whichever of its files goes", async () => {
  await using team = new Team();
  const path = team.write(`${team.root}/mail.db`, "");
  const [early, late] = [new StoreFile(`${path}.gone`), new StoreFile(path)];
  expect(late.stranded).toBe(false);
  late.opened(4096);
  for (const suffix of [".gone", "-wal", "-shm"]) team.write(path + suffix, "");
  expect([early.stranded, late.stranded]).toEqual([true, true]);
});
