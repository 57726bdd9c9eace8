import { LocalHub } from "../../src/hub/local/local-hub.ts";

/**
 * Writes `count` pending messages from ana to bob straight into the store, which is many times quicker than sending
 * them. `body` is SQL, in which `i` counts from 1.
 */
export async function writeHistory({ db }: LocalHub, count: number, body = "'message ' || i"): Promise<void> {
  const idOf = (name: string) => `(SELECT id FROM names WHERE name = '${name}' AND NOT removed)`;
  await db.write(() => {
    const { last } = db.get("SELECT coalesce(max(seq), 0) AS last FROM messages") as { last: number };
    db.run(
      `WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c LIMIT ?1)
       INSERT INTO messages (id, at, sender, target, hops, bytes, body)
       SELECT printf('%012d', i + ?2), 1, ${idOf("ana")}, ${idOf("bob")}, 0, length(${body}), ${body} FROM c`,
      count,
      last,
    );
    db.run("INSERT INTO receipts (seq, member) SELECT seq, target FROM messages WHERE seq > ?", last);
  });
}

export async function openWithHistory(state: string, count: number, body?: string) {
  const hub = await LocalHub.open(state);
  for (const name of ["ana", "bob"]) await hub.join({ name }, []);
  await writeHistory(hub, count, body);
  return Object.assign(hub, { [Symbol.asyncDispose]: () => hub.close() });
}

const phrases = Array.from({ length: 64 }, (_, index) => `${"a-".repeat(28)}b${index}`);

/** For `writeHistory`: a few bodies, and 64 prefixes that take many seconds to find in them. */
export const slowSearch = {
  count: 6,
  body: `replace(hex(zeroblob(500000)), '00', 'a ') || '${phrases.join(" ")}'`,
  terms: phrases.map((phrase) => `${phrase}*`).join(" "),
};
