import type { Actor } from "../hub.ts";
import { sameName } from "../names.ts";
import { addMember, connect } from "./membership.ts";
import { ensureName, requireName } from "./names.ts";
import type { Parts } from "./parts.ts";
import { send } from "./send.ts";

/** All or nothing. The news is ordinary mail from `me`, so the loop guard counts it. */
export async function addToRoom({ db, config, bell }: Parts, me: Actor, roomName: string, names: string[]) {
  const { owed, ...result } = await db.write(() => {
    connect(db, config, me);
    const { id, name: room } = ensureName(db, roomName, "room");
    const added = names
      .map((name) => requireName(db, name, "member"))
      .filter((member) => addMember(db, id, member.id))
      .map(({ name }) => name);
    const body = `I added you to the room ${room}. Its posts now reach you, and you can post to it. No answer is needed.`;
    const owed = added.flatMap((to) => (sameName(to, me.name) ? [] : send(db, config, me, { to, body }).owed));
    const sql = "SELECT name FROM memberships JOIN names ON id = member WHERE room = ? ORDER BY name";
    return { room, added, members: db.all<{ name: string }>(sql, id).map(({ name }) => name), owed };
  });
  bell.ring(owed.map(({ id }) => id));
  return result;
}
