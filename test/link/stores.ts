import { LocalHub } from "../../src/hub/local/local-hub.ts";
import type { Database } from "../../src/store/database.ts";

/** All that linked stores must agree on, in an order that does not depend on the machine. */
export function contents(db: Database) {
  const rows = (sql: string) => db.all<object>(sql).map((row) => Object.values(row).join(" "));
  return {
    names: rows("SELECT name, kind, human, notify FROM names WHERE NOT removed AND kind != 'system' ORDER BY name"),
    memberships: rows(`SELECT r.name AS room, n.name, m.notify FROM memberships m
      JOIN names r ON r.id = m.room JOIN names n ON n.id = m.member ORDER BY 1, 2`),
    messages:
      rows(`SELECT m.id, m.at, lower(s.name) AS sender, lower(t.name), t.kind, reply_to, thread, body FROM messages m
      JOIN names s ON s.id = m.sender JOIN names t ON t.id = m.target ORDER BY m.id`),
    receipts: rows(`SELECT m.id, lower(n.name), r.state FROM receipts r
      JOIN messages m USING (seq) JOIN names n ON n.id = r.member ORDER BY 1, 2`),
  };
}

export async function inStore<Result>(
  state: string,
  use: (hub: LocalHub) => Result | Promise<Result>,
): Promise<Result> {
  const hub = await LocalHub.open(state);
  try {
    return await use(hub);
  } finally {
    await hub.close();
  }
}
