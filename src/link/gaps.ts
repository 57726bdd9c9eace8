/** Changes that this machine will never get from the stream. Call these inside `transact`. */
import { tellPeople } from "../hub/local/send.ts";
import type { Database } from "../store/database.ts";
import { askTeam } from "./outbox.ts";
import { noteProblem, problems } from "./problems.ts";
import { linkRow } from "./state.ts";

const remedy = "the other machines send the names, rooms and unread mail again, but other history may be missing";

function missed(db: Database, what: string): void {
  // People hear of the first one only, since a link that cannot keep up meets many.
  if (!problems(db).some(({ kind }) => kind === "gap")) {
    db.run("UPDATE link SET applying = 0");
    tellPeople(db, `The link on ${linkRow(db).label} has missed changes: ${what}. See belay doctor there.`);
    db.run("UPDATE link SET applying = 1");
  }
  // What it missed may have been a request like its own, or the marks on mail that it still holds as unread.
  db.run("UPDATE link SET asked = 1");
  noteProblem(db, "gap", what);
}

/** The stream no longer has what lies between `cursor` and `next`. */
export function skipTo(db: Database, cursor: number, next: number): void {
  const range = next - cursor === 2 ? `entry ${cursor + 1}` : `entries ${cursor + 1} to ${next - 1}`;
  const what = `the stream has dropped changes that this machine never saw (${range}), leaving a gap; ${remedy}`;
  db.run("UPDATE link SET cursor = ?, cursor_time = NULL", next - 1);
  askTeam(db);
  if (cursor === 0 && next - 1 <= (linkRow(db).joined ?? 0)) noteProblem(db, "late", what);
  else missed(db, what);
}

/** The stream is not the one that the cursor counts in. It may lack what this machine sent, too. */
export function startOver(db: Database, head: number): void {
  db.run("UPDATE link SET cursor = 0, cursor_time = NULL, joined = ?1, head = ?1", head);
  askTeam(db);
  missed(db, `the stream was replaced or has lost its end, which may leave a gap; ${remedy}`);
}
