import { sessionsById, sessionsByOwner } from "../sessions/records.ts";
import { isLive, type Session } from "../sessions/session.ts";
import type { Database } from "../store/database.ts";
import type { Call } from "./call.ts";

export interface Found {
  session?: Session;
  /** The call comes from a subagent of the session, which is given none of its mail. */
  subagent: boolean;
  /** With no session: this call starts one. */
  begins: boolean;
}

/** The session that a call belongs to. */
export function findSession(db: Database, { host, id, step, input, agent, owner }: Call): Found {
  const opens = step === "start" || step === "prompt";
  const subagent = input.subagent === true;
  // Two processes can have one conversation open. A runner that is not recognised may differ from call to call.
  const isOwn = (session: Session) => session.owner === owner || (!agent && session.shared && isLive(session));
  const own = id ? sessionsById(db, host, id).find(isOwn) : undefined;
  if (own && own.state !== "ended") return { session: own, subagent, begins: false };
  // Hosts send events after their last, and only a start or a prompt brings a conversation back.
  if (own && !opens) return { subagent, begins: false };
  if (id && opens && !subagent) return { subagent, begins: true };
  const current = agent?.role === "session" && owner ? sessionsByOwner(db, owner).find(isLive) : undefined;
  // Under another id, in the middle of this process's session, it can only be a subagent.
  if (current) return { session: current, subagent: subagent || id !== undefined, begins: false };
  // Belay was set up while the session ran.
  return { subagent, begins: id !== undefined && !subagent && step !== "end" };
}
