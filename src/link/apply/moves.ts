/** A name that became a member on one machine and a room on another stays the member's, whose mail is private. */
import { digest } from "#runtime/digest";
import { retire } from "../../hub/local/names.ts";
import { nameCharactersMax } from "../../hub/names.ts";
import type { Database } from "../../store/database.ts";
import type { Fact } from "../changes.ts";

const suffix = "-room";
const digestCharacters = 8;

/** The room's next name, which every machine works out alike. */
export function movedName(spelled: string): string {
  const name = spelled.toLowerCase();
  const space = nameCharactersMax - suffix.length;
  if (name.length <= space) return name + suffix;
  return name.slice(0, space - digestCharacters) + digest(name).slice(0, digestCharacters) + suffix;
}

/** Clears a name of its room. Gives the room's facts under its next name, and the id that its posts are under. */
export function takeRoom(db: Database, name: string, next: string): { facts: Fact[]; id: number | undefined } {
  const id = db.get<{ id: number }>("SELECT id FROM names WHERE name = ? AND NOT removed AND kind = 'room'", name)?.id;
  if (id !== undefined) retire(db, id);
  db.run("UPDATE names SET name = ? WHERE name = ? AND kind = 'room'", next, name);
  const ofRoom = "FROM link_facts WHERE name = ?1 AND about IN ('room', 'room-removed', 'membership')";
  const facts = db.all<Fact>(
    `SELECT about AS type, ?2 AS name, member, iif(about = 'room', ?2, value) AS value, stamp ${ofRoom} ORDER BY about DESC`,
    name,
    next,
  );
  db.run(`DELETE ${ofRoom}`, name);
  return { facts, id };
}
