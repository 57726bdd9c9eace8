import { agentOf, type Hooked } from "../agents/record.ts";
import { isLive, type Session, sessionsById, sessionsByOwner } from "../agents/sessions.ts";
import { liveness } from "../process/identity.ts";
import type { Database } from "../store/database.ts";
import type { Hook } from "./decode.ts";

export interface Found {
  agent?: Hooked;
  /** The hook is a subagent's, which is given none of its agent's mail. */
  subagent: boolean;
  /** With no agent: this hook starts a session. */
  begins: boolean;
}

/** The agent that a hook is about. */
export function findAgent(db: Database, { host, profile, id, step, input, runner, owner }: Hook): Found {
  const opens = step === "start" || step === "prompt";
  const subagent = input.subagent === true;
  const sessions = id ? sessionsById(db, host, id) : [];
  // Two processes can have one conversation open. A runner that is not recognised may differ from hook to hook.
  const isOwn = (session: Session) => session.owner === owner || (!runner && session.shared && isLive(session));
  // A host need not wait for its last hook, which is then an orphan.
  const hasLostOwner = (session: Session) => step === "end" && !runner && liveness(session.owner) === "dead";
  const own = sessions.find(isOwn) ?? sessions.slice(0, 1).find(hasLostOwner);
  const agent = own?.endedAt === null ? agentOf(db, own) : undefined;
  const inBackground =
    profile.backgroundCalls && (step === "tool" || step === "tool-end") && !agent?.observed.turn.open;
  if (agent) return { agent, subagent: subagent || inBackground === true, begins: false };
  // Hosts send events after their last, and only a start or a prompt brings a conversation back.
  if (own && !opens) return { subagent, begins: false };
  if (id && opens && !subagent) return { subagent, begins: true };
  const current = runner?.role === "session" && owner ? sessionsByOwner(db, owner).find(isLive) : undefined;
  // Under another id, in the middle of this process's session, it can only be a subagent.
  if (current) return { agent: agentOf(db, current), subagent: subagent || id !== undefined, begins: false };
  // A hook for a failure can outlive its host.
  if (!runner && (step === "halt" || step === "limit")) return { subagent, begins: false };
  // Belay was set up while the session ran.
  return { subagent, begins: id !== undefined && !subagent && !["end", "leave", "compacted"].includes(step) };
}
