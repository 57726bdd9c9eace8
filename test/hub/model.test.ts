import { expect, test } from "bun:test";
import fc from "fast-check";
import { LocalHub } from "../../src/hub/local/local-hub.ts";
import { startTeam } from "../support/team.ts";

const members = ["ana", "bob", "cy", "ops-human-1"];
const rooms = ["dev", "infra"];
const member = fc.constantFrom(...members);
const room = fc.constantFrom(...rooms);
const kind = <Kind extends string>(name: Kind) => fc.constant(name);

const send = fc.record({
  kind: kind("send"),
  me: member,
  to: fc.oneof(member, room, room),
  mention: fc.option(member),
  answer: fc.option(fc.nat()),
});
const step = fc.oneof(
  { arbitrary: send, weight: 5 },
  fc.record({ kind: kind("join"), me: member, room }),
  fc.record({ kind: kind("leave"), me: member, room }),
  fc.record({ kind: kind("notify"), me: member, level: fc.constantFrom("all" as const, "mentions" as const) }),
  {
    arbitrary: fc.record({ kind: kind("read"), me: member, limit: fc.integer({ min: 1, max: 4 }), taken: fc.nat(4) }),
    weight: 3,
  },
  fc.record({ kind: kind("abandon"), me: member }),
  fc.record({ kind: kind("prune") }),
  fc.record({ kind: kind("reopen") }),
);

/** The rules of delivery, written without the store. */
class Model {
  readonly pending = new Map(members.map((name) => [name, [] as string[]]));
  readonly joined = new Set<string>();
  readonly quiet = new Set<string>();
  sent: { id: string; from: string }[] = [];

  audience(from: string, to: string, mention: string | null, author: string | undefined): string[] {
    const isRoom = rooms.includes(to);
    for (const name of isRoom ? [from, mention] : []) if (name?.includes("-human-")) this.joined.add(`${name} ${to}`);
    const hears = (name: string) => this.joined.has(`${name} ${to}`) && (!this.quiet.has(name) || name === mention);
    return members.filter((name) => name === to || (name !== from && (name === author || (isRoom && hears(name)))));
  }
}

test("random sends, joins, leaves, reads and reopens match a model", async () => {
  await using team = await startTeam();
  let run = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 30, maxLength: 80 }), async (steps) => {
    const state = `${team.root}/${run++}`;
    const model = new Model();
    let hub = await LocalHub.open(state);
    await hub.join({ name: "ana" }, rooms);
    await hub.leave({ name: "ana" }, rooms);
    for (const name of members) await hub.join({ name }, []);
    for (const step of steps) {
      const me = { name: "me" in step ? step.me : "" };
      if (step.kind === "send") {
        const parent = step.answer === null ? undefined : model.sent[step.answer % (model.sent.length || 1)];
        const body = step.mention ? `for @${step.mention}.` : "hello";
        const { id, receipts } = await hub.send(me, { to: step.to, body, replyTo: parent?.id });
        const owed = model.audience(me.name, step.to, step.mention, parent?.from);
        expect(receipts.map(({ name }) => name)).toEqual(owed);
        for (const name of owed) model.pending.get(name)?.push(id);
        model.sent.push({ id, from: me.name });
      } else if (step.kind === "join" || step.kind === "leave") {
        await hub[step.kind](me, [step.room]);
        model.joined[step.kind === "join" ? "add" : "delete"](`${me.name} ${step.room}`);
      } else if (step.kind === "notify") {
        await hub.notify(me, step.level);
        model.quiet[step.level === "mentions" ? "add" : "delete"](me.name);
      } else if (step.kind === "read") {
        const reader = await hub.read(me);
        const ids = (await reader.take(step.limit)).map(({ id }) => id);
        expect(ids).toEqual(model.pending.get(me.name)?.slice(0, step.limit) ?? []);
        await reader.settle(ids.slice(0, step.taken));
        await reader.close();
        model.pending.get(me.name)?.splice(0, Math.min(step.taken, ids.length));
      } else if (step.kind === "prune") {
        const owed = new Set([...model.pending.values()].flat());
        expect((await hub.prune({ staleMs: 0, olderThanMs: 0 })).deleted).toBe(model.sent.length - owed.size);
        model.sent = model.sent.filter(({ id }) => owed.has(id));
      } else {
        // A reader that dies holding a claim.
        if (step.kind === "abandon") await (await hub.read(me)).take(2);
        await hub.close();
        hub = await LocalHub.open(state);
      }
    }
    expect((await hub.who()).map(({ name, unread }) => [name, unread])).toEqual(
      members.map((name) => [name, model.pending.get(name)?.length ?? 0]),
    );
    await hub.close();
  });
  await fc.assert(property, { seed: 7, numRuns: 30 });
});
