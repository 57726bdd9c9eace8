import { expect, test } from "bun:test";
import fc from "fast-check";
import type { LogQuery } from "../../src/hub/hub.ts";
import { who } from "../../src/hub/local/directory.ts";
import { places } from "../../src/hub/local/history.ts";
import { insertMessage } from "../../src/hub/local/messages.ts";
import { requireName } from "../../src/hub/local/names.ts";
import { mayHold, narrow, spanMessages } from "../../src/hub/local/spans.ts";
import { openWithHistory } from "../support/history.ts";
import { Team } from "../support/team.ts";

const [older, count] = [spanMessages + 100, 9 * spanMessages + 50];
const idOf = (seq: number) => String(seq).padStart(12, "0");

/** Amid mail from ana to bob. The clock jumps, and some stand at the very ends of their spans. */
const rare: Record<number, { from?: string; to?: string; at?: number; hops?: number; quiet?: true }> = {
  [2 * spanMessages]: { from: "cy" },
  [2 * spanMessages + 1]: { to: "cy", quiet: true },
  [3 * spanMessages + 7]: { at: 9000, hops: 21 },
  [5 * spanMessages + 1]: { from: "cy", quiet: true, hops: 21 },
  [6 * spanMessages]: { to: "cy", at: 5000, hops: 21 },
  [count - 1]: { from: "cy", at: 7000, quiet: true },
};

test("spans skip most of a history, and change no answer, before or after a prune", async () => {
  await using team = new Team();
  // The first are stored as an older Belay would, with no spans.
  await using hub = await openWithHistory(team.state, older);
  const { db } = hub;
  await hub.join({ name: "cy" }, []);
  for (const name of ["bob", "cy"]) await hub.report({ name }, { host: "claude", state: "idle" });
  const member = (name: string) => requireName(db, name).id;
  const all = Array.from({ length: count }, (_, index) => {
    const seq = index + 1;
    return { seq, from: "ana", to: "bob", at: 1, hops: 0, quiet: false, ...rare[seq] };
  });
  await db.write(() => {
    for (const { seq, from, to, at, hops, quiet } of all.slice(older)) {
      const id = idOf(seq);
      const stored = { id, at, hops, key: quiet ? id : null, replyTo: null, thread: null, body: "text" };
      db.run(
        "INSERT INTO receipts (seq, member) VALUES (?, ?)",
        insertMessage(db, member(from), member(to), stored),
        member(to),
      );
    }
  });
  const end = Number.MAX_SAFE_INTEGER;
  expect(narrow(db, [0, end], [mayHold.since(6000)])).toEqual([
    [3 * spanMessages, 4 * spanMessages + 1],
    [9 * spanMessages, end],
  ]);
  const backlogs = who(hub).map(({ name, unread, waking }) => [name, unread, waking]);
  expect(backlogs).toEqual([
    ["ana", 0, 0],
    ["bob", count - 4, count - 5],
    ["cy", 1, 0],
  ]);

  const maybe = <Value>(...values: Value[]) => fc.constantFrom(undefined, ...values);
  const place = maybe(...Object.keys(rare).map(Number));
  const queries = fc.record({
    about: maybe("cy", "bob"),
    since: maybe(1, 5000, 8000),
    limit: maybe(1, 2, 4, 600),
    after: place,
    before: place,
  });
  const compare = async (kept: typeof all) => {
    for (const { about, since = 0, limit = count, after = 0, before = end, given } of fc
      .sample(queries, { seed: 1, numRuns: 150 })
      .map((given) => ({ ...given, given }))) {
      const query: LogQuery = {
        ...given,
        after: after ? idOf(after) : undefined,
        before: given.before ? idOf(before) : undefined,
      };
      const expected = kept
        .filter(
          ({ seq, from, to, at }) => seq > after && seq < before && at >= since && [from, to].includes(about ?? to),
        )
        .map(({ seq }) => seq);
      expect([given, await places(db, query, count)]).toEqual([given, expected.slice(-limit)]);
    }
  };
  await compare(all);

  await db.write(() => db.run(`UPDATE receipts SET state = 1 WHERE seq NOT IN (${Object.keys(rare)})`));
  await hub.prune({ olderThanMs: 0 });
  expect(db.get<object>("SELECT count(*) AS spans FROM spans")).toEqual({ spans: 4 });
  await compare(all.filter(({ seq }) => seq in rare));
});
