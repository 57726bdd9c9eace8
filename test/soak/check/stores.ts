/** Looks inside the stores. */
import { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { errorMessage } from "../../../src/errors.ts";
import type { Store } from "../ledger.ts";
import type { World } from "../world.ts";

const member = "SELECT id FROM names WHERE kind = 'member'";

/** Each query selects what must not exist. */
const mailInvariants = {
  "a receipt with no message": "receipts WHERE seq NOT IN (SELECT seq FROM messages)",
  "a receipt for no member": `receipts WHERE member NOT IN (${member})`,
  "a message that nobody was owed": "messages WHERE seq NOT IN (SELECT seq FROM receipts)",
  "a message from or to nobody": `messages WHERE sender NOT IN (${member}) OR target NOT IN (SELECT id FROM names)`,
  "a message of the wrong size": "messages WHERE bytes != length(CAST(body AS BLOB))",
  "a place that could be used again": "messages WHERE seq > (SELECT seq FROM sqlite_sequence WHERE name = 'messages')",
  "a membership of no room or member": `memberships WHERE member NOT IN (${member})
    OR room NOT IN (SELECT id FROM names WHERE kind = 'room')`,
  "two claims on one sender's mail": "(SELECT 1 FROM claims WHERE sender GROUP BY member, sender HAVING count(*) > 1)",
  "a search index that is ahead": "indexed WHERE seq > (SELECT coalesce(max(seq), 0) FROM messages)",
};

const drainedInvariants = { ...mailInvariants, "a receipt that is pending": "receipts WHERE state = 0" };

const pendingSql = `SELECT m.id, json_group_array(n.name) FROM receipts r
  JOIN messages m USING (seq) JOIN names n ON n.id = r.member WHERE r.state = 0 GROUP BY m.seq`;

const tasksSql = `SELECT id, state, owner, (SELECT count(*) FROM messages m JOIN receipts r USING (seq)
  JOIN names n ON n.id = r.member WHERE m.thread = t.id AND n.name = t.asker) AS news FROM tasks t`;

function inspect(path: string, more: (db: Database) => string[] = () => []): string[] {
  try {
    using db = new Database(path, { readwrite: true });
    const found = db.query("PRAGMA integrity_check").values().flat();
    return found[0] === "ok" ? more(db) : found.map((problem) => `${path}: ${problem}`);
  } catch (error) {
    return [`${path}: ${errorMessage(error)}`];
  }
}

/** `drained` says that all its mail should have been read. */
export function readMailStore(path: string, { drained }: { drained: boolean }) {
  let ids: string[] = [];
  const pending: Store["pending"] = new Map();
  const tasks: Store["tasks"] = new Map();
  const problems = inspect(path, (db) => {
    const hasTasks = db.query("SELECT 1 FROM sqlite_master WHERE name = 'tasks'").get();
    const rows = hasTasks
      ? db.query<{ id: string; state: string; owner: string; news: number }, []>(tasksSql).all()
      : [];
    for (const { id, ...task } of rows) tasks.set(id, task);
    for (const [id, names] of db.query(pendingSql).values()) pending.set(String(id), JSON.parse(String(names)));
    ids = db.query("SELECT id FROM messages").values().flat() as string[];
    return Object.entries(drained ? drainedInvariants : mailInvariants).flatMap(([what, rows]) => {
      const count = db.query(`SELECT count(*) FROM ${rows}`).values()[0]?.[0];
      return count === 0 ? [] : `${what}: ${count}`;
    });
  });
  return { ids, pending, tasks, problems };
}

export async function checkStores(world: World): Promise<string[]> {
  const states = (["desk", "laptop", "far"] as const).map((machine) => world.stateOf(machine));
  const laptop = `${world.stateOf("laptop")}/mail/mail.db`;
  const members = (await world.ask(["hub", "who"])) ?? [];
  return [
    ...world.stores.problems,
    ...(existsSync(laptop) ? readMailStore(laptop, { drained: true }).problems.map((it) => `the laptop: ${it}`) : []),
    ...states.flatMap((state) => (existsSync(`${state}/private.db`) ? inspect(`${state}/private.db`) : [])),
    ...members.filter(({ listening, remote }) => listening && !remote).map(({ name }) => `${name} is still listening`),
  ];
}

const historySql = `SELECT m.id, json_array(m.at, s.name, t.name, m.body,
  (SELECT json_group_array(name) FROM (SELECT n.name FROM receipts r JOIN names n ON n.id = r.member
    WHERE r.seq = m.seq ORDER BY n.name)))
  FROM messages m JOIN names s ON s.id = m.sender JOIN names t ON t.id = m.target`;

/** The linked machines end with the same messages, each owed to the same names. */
export function checkLink(world: World): string[] {
  const [desk, laptop] = (["desk", "laptop"] as const).map((machine) => {
    using db = new Database(`${world.stateOf(machine)}/mail/mail.db`, { readwrite: true });
    return new Map(db.query(historySql).values() as [string, string][]);
  }) as [Map<string, string>, Map<string, string>];
  return [...new Set([...desk.keys(), ...laptop.keys()])].flatMap((id) => {
    if (desk.get(id) === laptop.get(id)) return [];
    const [here, there] = [desk, laptop].map((history) => history.get(id)?.slice(0, 200) ?? "nothing");
    return `${id} is ${here} on the desk, and ${there} on the laptop`;
  });
}
