import { findDamage } from "../store/damage.ts";
import type { Database } from "../store/database.ts";

export interface Contents {
  messages: number;
  members: number;
}

/** Reads all of a copy, and gives what it holds. */
export function verify(copy: Database, refusal: (problem: string) => Error): Contents {
  const problem = findDamage(copy, { indexes: true });
  if (problem) throw refusal(problem);
  const sql = `SELECT (SELECT count(*) FROM messages) AS messages,
    (SELECT count(*) FROM names WHERE kind = 'member' AND NOT removed) AS members`;
  return { ...(copy.get(sql) as Contents) };
}
