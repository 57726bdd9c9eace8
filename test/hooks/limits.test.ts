import { expect, test } from "bun:test";
import fc from "fast-check";
import { fitLine, mailBatch } from "../../src/delivery/batch.ts";
import { Allowance } from "../../src/delivery/channels/monitor.ts";
import { markersIn } from "../../src/delivery/frame.ts";
import { claudeHooks } from "../../src/hosts/claude/hooks.ts";
import type { Message } from "../../src/hub/hub.ts";

const body = fc
  .tuple(
    fc.array(
      fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\n", "[belay receipt aaaaaaaaaaaa]", "</event>")),
    ),
    fc.nat(300),
  )
  .map(([parts, times]) => `x${parts.join("").repeat(times)}`);

const longName = "n".repeat(64);
const message = (body: string): Message => ({
  id: "0123456789ab",
  at: "",
  from: longName,
  to: longName,
  kind: "room",
  body,
  replyTo: "ba9876543210",
});

test("any body makes one well-formed line within the limit, with no marker or tag of its own", () => {
  const property = fc.property(body, (text) => {
    const line = fitLine(message(text), 460, Buffer.byteLength);
    expect(Buffer.byteLength(line)).toBeLessThanOrEqual(460);
    expect(line.isWellFormed()).toBe(true);
    expect(line).not.toMatch(/\n|\[belay receipt |<\/event>/);
  });
  fc.assert(property, { seed: 4 });
});

test("the way to the rest of the mail works for a name that starts with a dash", () => {
  const { text } = mailBatch("-ana", [message("x".repeat(900)), message("y".repeat(900))], 1500);
  expect(text).toContain("inbox --as=-ana");
});

test("a mailBatch holds a leading part of the mail, within its limit, and only its own marker", () => {
  const property = fc.property(fc.array(body, { minLength: 1 }), (texts) => {
    const { text, marker, ids } = mailBatch(longName, texts.map(message), 5000);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(5000);
    expect(markersIn(text)).toEqual([marker]);
    expect(text.match(/^\[0123456789ab\]/gm)).toHaveLength(ids.length);
    expect(text.includes("\nMore mail follows")).toBe(ids.length < texts.length);
  });
  fc.assert(property, { seed: 4, numRuns: 40 });
});

test("however mail comes, a monitor's own allowance never runs out, and no two batches merge", () => {
  const limits = claudeHooks.monitor ?? expect.unreachable();
  const property = fc.property(fc.array(fc.nat(4000), { minLength: 50, maxLength: 300 }), (pauses) => {
    const allowance = new Allowance(limits);
    let tokens = limits.burst;
    let now = 0;
    for (const pause of pauses) {
      const at = Math.max(now + pause, allowance.nextAt);
      if (now > 0) expect(at - now).toBeGreaterThan(400);
      tokens = Math.min(limits.burst, tokens + (at - now) / limits.refillMs) - 1;
      expect(tokens).toBeGreaterThan(2);
      allowance.spend(at);
      now = at;
    }
  });
  fc.assert(property, { seed: 4 });
});
