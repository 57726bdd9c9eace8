/** Looks inside the stores, after the traffic has been judged without them. */
import { Database } from "bun:sqlite";
import { errorMessage } from "../../../src/errors.ts";
import type { World } from "../world.ts";

const member = "SELECT id FROM names WHERE kind = 'member'";

/** Each query selects what must not exist once all mail has been read and every reader has ended. */
const mailInvariants = {
  "a receipt with no message": "receipts WHERE seq NOT IN (SELECT seq FROM messages)",
  "a receipt for no member": `receipts WHERE member NOT IN (${member})`,
  "a receipt that is not delivered": "receipts WHERE state != 1",
  "a message that nobody was owed": "messages WHERE seq NOT IN (SELECT seq FROM receipts)",
  "a message from or to nobody": `messages WHERE sender NOT IN (${member}) OR target NOT IN (SELECT id FROM names)`,
  "a message of the wrong size": "messages WHERE bytes != length(CAST(body AS BLOB))",
  "a place that could be used again": "messages WHERE seq > (SELECT seq FROM sqlite_sequence WHERE name = 'messages')",
  "a membership of no room or member": `memberships WHERE member NOT IN (${member})
    OR room NOT IN (SELECT id FROM names WHERE kind = 'room')`,
  "two claims on one sender's mail": "(SELECT 1 FROM claims WHERE sender GROUP BY member, sender HAVING count(*) > 1)",
  "a search index that is ahead": "indexed WHERE seq > (SELECT coalesce(max(seq), 0) FROM messages)",
};

function inspect(path: string, more: (db: Database) => string[] = () => []): string[] {
  try {
    using db = new Database(path, { readwrite: true });
    const found = db.query("PRAGMA integrity_check").values().flat();
    return found[0] === "ok" ? more(db) : found.map((problem) => `${path}: ${problem}`);
  } catch (error) {
    return [`${path}: ${errorMessage(error)}`];
  }
}

/** `accepted` are the ids that senders were given. */
export function checkMailStore(path: string, accepted: string[]): string[] {
  return inspect(path, (db) => {
    const count = (rows: string, ...values: string[]) =>
      db.query(`SELECT count(*) FROM ${rows}`).values(...values)[0]?.[0];
    const counts = [
      ...Object.entries(mailInvariants).map(([what, rows]) => [what, count(rows)]),
      [
        "an accepted message that is not stored",
        count("json_each(?) WHERE value NOT IN (SELECT id FROM messages)", JSON.stringify(accepted)),
      ],
    ];
    return counts.filter(([, found]) => found !== 0).map(([what, found]) => `${what}: ${found}`);
  });
}

export async function checkStores(world: World): Promise<string[]> {
  const accepted = world.ledger.sent.flatMap(({ told }) => told?.id ?? []);
  const problems = [
    ...checkMailStore(`${world.state}/mail/mail.db`, accepted),
    ...[world.state, `${world.folder}/far`].flatMap((state) => inspect(`${state}/private.db`)),
  ];
  try {
    const members = await world.ask("hub", "who");
    return [
      ...problems,
      ...members.filter(({ listening }) => listening).map(({ name }) => `${name} is still listening`),
    ];
  } catch (error) {
    return [...problems, errorMessage(error)];
  }
}
