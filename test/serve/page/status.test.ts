import { expect, test } from "bun:test";
import type { Activity, Member } from "../../../src/hub/hub.ts";
import { preview } from "../../../src/serve/page/preview.ts";
import { colleagues, needs, unheardMs } from "../../../src/serve/page/status.ts";

const now = Date.now();
const mail = (ageMs: number) => ({ unread: 2, waking: 2, oldestUnreadAt: new Date(now - ageMs).toJSON() });

const cases: [Activity["state"] | null, Partial<Member>, label: string, need?: string][] = [
  ["working", mail(10 * unheardMs), "working"],
  ["idle", { listening: true }, "idle"],
  ["idle", {}, "not listening"],
  ["idle", mail(unheardMs - 1), "not listening"],
  ["idle", mail(unheardMs), "not listening", "not listening"],
  ["idle", { listening: true, ...mail(0), waking: 0 }, "idle", "in a loop"],
  ["waiting", { listening: true }, "waiting for approval", "waiting for approval"],
  ["stuck", mail(unheardMs), "stuck", "stuck"],
  ["failed", { listening: true }, "failed", "failed"],
  ["unknown", {}, "unknown"],
  ["unknown", mail(unheardMs), "unknown", "unknown"],
  ["limited", {}, "at a usage limit", "at a usage limit"],
  ["dead", {}, "crashed", "crashed"],
  ["ended", mail(unheardMs), "ended"],
  ["ended", { listening: true }, "listening"],
  [null, { listening: true }, "listening"],
  [null, mail(unheardMs), "not listening", "not listening"],
  [null, { human: true, ...mail(unheardMs) }, "person"],
  ["constructor" as "idle", {}, "not listening"],
];

for (const [state, facts, label, need] of cases) {
  test(`${state} with ${Object.keys(facts).join(", ") || "nothing"} is ${label}, and needs: ${need}`, () => {
    const agent = { host: "claude", state, reason: null, since: new Date(now).toJSON(), activity: null, unseen: 0 };
    const quiet = { human: false, online: true, listening: false, unread: 0, waking: 0, oldestUnreadAt: null };
    const members = colleagues([
      {
        name: "a",
        rooms: [],
        instance: null,
        machine: null,
        remote: false,
        lastSeenAt: null,
        ...agent,
        ...quiet,
        ...facts,
      },
    ]);
    expect(members[0]?.label).toBe(label);
    expect(needs(members, [], now).map(({ what }) => what)).toEqual(need ? [need] : []);
  });
}

test("a preview is whole unless something is left out, and never ends in half a character", () => {
  expect(preview(`done${"\n".repeat(99)}`)).toEqual({ body: "done", wholeBytes: null });
  expect(preview("a\r\n".repeat(30))).toEqual({ body: Array(30).fill("a").join("\n"), wholeBytes: null });
  expect(preview("a\r\n".repeat(31))).toEqual({ body: Array(30).fill("a").join("\n"), wholeBytes: 93 });
  expect(preview(`a${"😀".repeat(2_000)}`)).toEqual({ body: `a${"😀".repeat(1_499)}`, wholeBytes: 8_001 });
});
