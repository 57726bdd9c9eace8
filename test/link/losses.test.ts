/** What the stream loses, and what a store has no room to keep. */
import { expect, test } from "bun:test";
import { retryAside } from "../../src/link/apply/entries.ts";
import { problemBytesMax, problems, problemsMax } from "../../src/link/problems.ts";
import { prunedIdsMax } from "../../src/store/link-schema.ts";
import { ana, bob, cy, heal, pair } from "./pair.ts";
import { bodies, World } from "./world.ts";

test.each(["another machine's", "its own"])(
  "entries that nobody had read are reported and sent again, when %s have taken their places",
  async (whose) => {
    await using world = new World();
    const [a, b] = await pair(world);
    await b.send(bob, { to: "ana", body: "read" });
    await world.settle();
    await bodies(a, "ana");
    await world.push(a);
    await a.send(ana, { to: "bob", body: "lost" });
    await world.push(a);
    world.stream.length -= 2;
    const next = whose === "its own" ? a : b;
    for (const room of ["one", "two", "three"]) {
      await next.join(cy, [room]);
      await world.push(next);
    }
    await heal(world);
    expect([problems(a.db), problems(b.db)]).toMatchObject([[{ kind: "lost", count: 1 }], []]);
    expect([await bodies(b, "bob"), await bodies(b, "ana")]).toEqual([["lost"], []]);
    expect(a.db.all("SELECT * FROM link_sent")).toEqual([]);
  },
);

test.each([
  ["many", problemsMax + 1, 1, problemsMax],
  ["large", 9, problemBytesMax / 8, 8],
])(
  "when too %s entries are set aside, people are told, and mail among them is asked for",
  async (_, count, size, kept) => {
    await using world = new World();
    const [a, b] = await pair(world);
    await b.join({ name: "lead", human: true }, []);
    await a.send(ana, { to: "bob", body: "unreadable at first" });
    // Stands for a newer Belay, whose entries this one cannot read.
    await a.db.write(() => a.db.run("DELETE FROM link_queue"));
    for (let done = 0; done < count; done++) world.append(Buffer.alloc(size));
    expect((await world.pull(b)).at(-1)).toMatch(/the oldest are deleted/);
    world.append(Buffer.alloc(size));
    await world.settle();
    expect(problems(b.db).map(({ kind, count }) => `${kind} ${count}`)).toContainAllValues([
      `aside ${kept}`,
      "overflow 1",
    ]);
    expect(await bodies(b, "lead")).toContainEqual(expect.stringMatching(/on m1 .*too many entries/));
    expect(await bodies(b, "bob")).toEqual([]);
    await retryAside(b);
    await world.settle();
    expect(await bodies(b, "bob")).toEqual(["unreadable at first"]);
  },
);

test("only the latest pruned ids are kept, and a message from before them is a repeat", async () => {
  await using world = new World();
  const [a, b] = await pair(world);
  const sendAndPrune = async (body: string) => {
    const { id } = await a.send(ana, { to: "bob", body });
    await world.settle();
    const entry = world.stream.at(-1)?.bytes as Uint8Array;
    await b.ack(bob, [id]);
    await b.requeue(bob, [id]);
    await bodies(b, "bob");
    await world.settle();
    await b.prune({ olderThanMs: 0 });
    return { id, entry };
  };
  const old = await sendAndPrune("old");
  // Stands for all that was pruned in between.
  await b.db.write(() => b.db.run("INSERT INTO link_pruned VALUES (?, 'between')", prunedIdsMax));
  const recent = await sendAndPrune("recent");
  expect(b.db.all("SELECT id FROM link_pruned ORDER BY n")).toEqual([{ id: "between" }, { id: recent.id }]);
  expect(b.db.all("SELECT id FROM link_rounds")).toEqual([{ id: recent.id }]);
  for (const { entry } of [old, recent]) world.append(entry);
  await world.pull(b);
  expect(await bodies(b, "bob")).toEqual(["old"]);
});
