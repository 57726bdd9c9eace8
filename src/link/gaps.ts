/** Changes that this machine, or its team, will never get from the stream. Call these inside `transact`. */
import { tellPeople } from "../hub/local/send.ts";
import type { Database } from "../store/database.ts";
import { askTeam } from "./outbox.ts";
import { hasProblem, noteProblem, type ProblemKind, trimProblems } from "./problems.ts";
import { linkRow } from "./state.ts";

const remedy = "the other machines send the names, rooms and unread mail again, but other history may be missing";

function report(db: Database, kind: ProblemKind, what: string): string {
  // People hear of the first one only, since a link that cannot keep up meets many.
  if (!hasProblem(db, kind)) {
    const { applying } = db.get("SELECT applying FROM link") as { applying: number };
    db.run("UPDATE link SET applying = 0");
    tellPeople(db, `The link on ${linkRow(db).label} has missed changes: ${what}. See belay doctor there.`);
    db.run("UPDATE link SET applying = ?", applying);
  }
  return noteProblem(db, kind, what);
}

function missed(db: Database, kind: ProblemKind, what: string): void {
  // What it missed may have been a request like its own, or the marks on mail that it still holds as unread.
  db.run("UPDATE link SET asked = 1");
  report(db, kind, what);
}

/** The stream no longer has what lies between `cursor` and `next`. */
export function skipTo(db: Database, cursor: number, next: number): void {
  const range = next - cursor === 2 ? `entry ${cursor + 1}` : `entries ${cursor + 1} to ${next - 1}`;
  const what = `the stream has dropped changes that this machine never saw (${range}), leaving a gap; ${remedy}`;
  db.run("UPDATE link SET cursor = ?, cursor_time = NULL", next - 1);
  askTeam(db);
  if (cursor === 0 && next - 1 <= (linkRow(db).joined ?? 0)) noteProblem(db, "late", what);
  else missed(db, "gap", what);
}

/** The stream is not the one that the cursor counts in. It may lack what this machine sent, too. */
export function startOver(db: Database, head: number): void {
  db.run("UPDATE link SET cursor = 0, cursor_time = NULL, joined = ?1, head = ?1", head);
  db.run("DELETE FROM link_sent");
  askTeam(db);
  missed(db, "gap", `the stream was replaced or has lost its end, which may leave a gap; ${remedy}`);
}

/** The others are asked too, since what was lost may be marks, which are sent again only to correct them. */
export function sentWasLost(db: Database, seq: number): void {
  const again = "this machine sends the names, rooms and unread mail again, but the others' history may lack some";
  askTeam(db);
  missed(db, "lost", `NATS acknowledged entry ${seq} of this machine's, and then lost it on every replica; ${again}`);
}

/** Keeps the problems within their limits. An entry that was set aside may be mail, so its deletion is one more. */
export function makeRoom(db: Database): string[] {
  for (const kind of ["gap", "late", "lost", "moved"] as const) trimProblems(db, kind);
  if (!trimProblems(db, "aside") || hasProblem(db, "overflow")) return [];
  const what = "too many entries are set aside, so the oldest are deleted";
  return [report(db, "overflow", `${what}; each time that the link starts, ${remedy}`)];
}
