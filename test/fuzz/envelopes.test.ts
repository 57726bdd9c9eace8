import { expect, test } from "bun:test";
import fc from "fast-check";
import { open, seal } from "../../src/link/envelope.ts";
import { expectPrintable, runs, textOf } from "./support/fuzz.ts";

const id = "a".repeat(12);
const machine = { id, name: "one" };
const head = { type: "message", id, at: 1, from: "ana", to: "bob", kind: "direct", replyTo: null, thread: null };
const message = textOf(['"', "\\"]).map((body) => ({
  ...head,
  key: null,
  hops: 0,
  receipts: [],
  body: body.toWellFormed(),
}));

/** Each of these fields takes neither a table nor a negative number. */
const broken = fc
  .tuple(
    message,
    fc.constantFrom(...Object.keys(head), "body"),
    fc.oneof(fc.constant(-1), fc.dictionary(fc.string(), fc.string())),
  )
  .map(([change, field, value]) => ({ ...change, [field]: value }));

test("good changes come out of an envelope exactly, and bad ones beside them are all set aside", () => {
  fc.assert(
    fc.property(fc.array(message), fc.array(broken), (good, bad) => {
      const { changes, refused } = open(seal(machine, [...bad, ...good]));
      expect(changes).toEqual(good as never);
      expect(refused.flatMap(({ bytes }) => JSON.parse(Buffer.from(bytes).toString()).changes)).toEqual(bad);
    }),
    runs(200),
  );
});

test("any bytes give changes, or a printable reason", () => {
  const text = (changes: unknown[]) => Buffer.from(seal(machine, changes)).toString();
  const damaged = fc
    .tuple(message, fc.nat(250), fc.nat(3), textOf(['"', "[", "{", ",", "9", "null"], 2))
    .map(([change, at, cut, insert]) => [...text([change])].toSpliced(at, cut, insert).join(""));
  const nested = text([0]).replace("[0]", "[".repeat(200_000) + "]".repeat(200_000));
  fc.assert(
    fc.property(damaged, (bytes) => {
      const { changes, refused } = open(Buffer.from(bytes));
      expect(changes.length + refused.length).toBeGreaterThan(0);
      for (const { reason } of refused) expectPrintable(reason);
    }),
    { ...runs(1000), examples: [[nested]], endOnFailure: true },
  );
});
