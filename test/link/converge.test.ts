import { expect, test } from "bun:test";
import fc from "fast-check";
import { BelayError } from "../../src/errors.ts";
import type { LocalHub } from "../../src/hub/local/local-hub.ts";
import { problems } from "../../src/link/problems.ts";
import { contents } from "./stores.ts";
import { read, World } from "./world.ts";

// Few names, used for members and rooms alike, so that every kind of conflict is common.
const name = fc.constantFrom("ana", "Ana", "bob", "dev", "dev", "dev-room", "ops");
const verb = fc.constantFrom(
  ...(["join", "join", "register", "leave", "notify", "level", "send", "send", "send", "reply"] as const),
  ...(["read", "requeue", "remove", "force", "push", "push", "lost ack", "pull", "pull", "pull"] as const),
);
const step = fc.record({ verb, machine: fc.nat(2), a: name, b: name, number: fc.nat(5) });
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

test("whatever three machines do while apart, they end alike, and all that was owed is read in order", async () => {
  const property = fc.asyncProperty(fc.array(step, { maxLength: 150, size: "max" }), async (steps) => {
    await using world = new World();
    const hubs = [await world.add(), await world.add(), await world.add()];
    const sent: { id: string; machine: number }[] = [];
    const owed = new Set<string>();
    const take = async (hub: LocalHub, name: string, limit?: number) => {
      for (const { id } of await read(hub, name, limit)) owed.delete(`${id} ${name.toLowerCase()}`);
    };
    const act = async ({ verb, machine, a, b, number }: Step) => {
      const hub = hubs[machine] as LocalHub;
      const me = { name: a };
      const earlier = sent.at(-1 - number)?.id ?? "";
      const level = number % 2 ? "all" : "mentions";
      if (verb === "join") await hub.join(me, [b]);
      if (verb === "register") await hub.join({ name: a, human: number === 0 }, []);
      if (verb === "leave") await hub.leave(me, [b]);
      if (verb === "notify" || verb === "level") await hub.notify(me, level, verb === "level" ? b : undefined);
      if (verb === "read") await take(hub, a, number + 1);
      if (verb === "requeue") await hub.requeue(me, [earlier]);
      if (verb === "push" || verb === "lost ack") world.push(hub, verb === "push");
      if (verb === "pull") world.pull(hub, number + 1);
      if (verb === "force") await take(hub, a).catch(() => {});
      if (verb === "remove" || verb === "force") await hub.remove(a, { force: verb === "force" });
      if (verb !== "send" && verb !== "reply") return;
      const draft = { to: b, body: "text", replyTo: verb === "reply" ? earlier : undefined };
      const { id, receipts } = await hub.send(me, draft);
      sent.push({ id, machine });
      for (const { name } of receipts) owed.add(`${id} ${name.toLowerCase()}`);
    };
    for (const one of steps) {
      await act(one).catch((error) => {
        if (!(error instanceof BelayError)) throw error;
      });
    }
    world.settle();
    const late = await world.add();
    world.settle();

    const agreed = contents(late.db);
    expect(agreed.messages).toHaveLength(sent.length);
    for (const { db } of world.hubs) {
      expect(contents(db)).toEqual(agreed);
      expect(problems(db).filter(({ kind }) => kind !== "moved")).toEqual([]);
      const stored = db.all<{ id: string }>("SELECT id FROM messages ORDER BY seq").map(({ id }) => id);
      for (const machine of [0, 1, 2]) {
        const ids = sent.flatMap((one) => (one.machine === machine ? one.id : []));
        expect(stored.filter((id) => ids.includes(id))).toEqual(ids);
      }
    }

    for (const { bytes, part } of world.stream.slice()) world.append(bytes, part);
    world.settle();
    for (const { db } of world.hubs) expect(contents(db)).toEqual(agreed);

    const reader = hubs[steps.length % 3] as LocalHub;
    for (const { name } of await reader.who()) await take(reader, name);
    expect([...owed]).toEqual([]);
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 40) });
});
