/** Answers one request, once, and finds out what the host made of it. */
import { observe, observeStatus, type Stores } from "../../agents/observe.ts";
import { agentOf } from "../../agents/record.ts";
import { RefusedError, TooLargeError } from "../../errors.ts";
import { liveness } from "../../process/identity.ts";
import { elapsedMs, pause, wallMs } from "../../time.ts";
import { type Decision, needById, type StoredNeed, saveDecision } from "../store.ts";
import { obstacleTo } from "./answerable.ts";
import { pressKey, tookKey } from "./keys.ts";
import { type Request, requestOf } from "./request.ts";

/** A host acts on an answer at once, so this is for a machine that is very busy. */
const confirmMsMax = 10_000;
const lookMs = 100;

/** A dialog that has only just opened drops keys. */
const dialogMs = 1000;

/** A few paragraphs, which go whole into the model's context. Anything longer can follow as mail. */
export const reasonCharactersMax = 2000;

export type GivenAnswer = Pick<Decision, "by" | "answer" | "reason">;

function refuseIfAnswered({ id, decision, closedAt }: StoredNeed): void {
  if (decision && decision.outcome !== "overtaken") {
    const did = decision.answer === "approve" ? "approved" : "denied";
    throw new RefusedError(`${decision.by} has already ${did} ${id}`, { hint: "See: belay needs --all" });
  }
  if (closedAt === null) return;
  throw new RefusedError(`${id} was answered elsewhere, or has closed`, { hint: "for what is open now: belay needs" });
}

/** The request, if an answer would get to it at this moment. */
async function requireAnswerable({ db }: Stores, need: StoredNeed, hint: string): Promise<Request> {
  const request = await requestOf(db, need);
  const why = typeof request === "string" ? request : await obstacleTo(request, need);
  if (why === undefined) return request as Request;
  throw new RefusedError(`${need.id} cannot be answered from here: ${why}`, { hint });
}

/** A decision's outcome, judged by how its request closed. Undefined if that proves nothing. */
export function outcomeBy(
  { answer, outcome }: Decision,
  { closedAt, ending }: Pick<StoredNeed, "closedAt" | "ending">,
) {
  if (closedAt === null) return undefined;
  if (outcome === "unsent") return "overtaken";
  if (ending === "allowed" || ending === "refused")
    return (ending === "allowed") === (answer === "approve") ? "applied" : "overtaken";
  return ending === "working" && answer === "approve" ? "applied" : undefined;
}

async function hostTook(request: Request, id: string, { answer }: Decision): Promise<boolean> {
  const { agent, way } = request;
  if (liveness(agent.process) !== "alive") return false;
  return way.by === "keys" ? tookKey(request, way) : answer === "deny" && way.tookRefusal?.(agent.session, id) === true;
}

async function awaitOutcome({ db, hub }: Stores, request: Request, id: string) {
  const stores = { db, hub: request.agent.remote ? undefined : hub };
  for (const deadline = elapsedMs() + confirmMsMax; ; await pause(lookMs)) {
    const agent = agentOf(db, request.agent.session);
    if (agent) await observeStatus(stores, agent);
    const need = needById(db, id) as StoredNeed & { decision: Decision };
    const outcome = outcomeBy(need.decision, need);
    if (outcome) return outcome;
    if (need.decision.outcome === "sent" && (await hostTook(request, id, need.decision))) {
      if (agent) await observe(stores, agent, { kind: "answer", askedAt: request.call.askedAt });
      return "applied";
    }
    if (elapsedMs() >= deadline) return undefined;
  }
}

/** For an operator only. Gives the need, whose decision's outcome is "applied" only on the host's evidence. */
export async function decide(stores: Stores, id: string, given: GivenAnswer, whereToGo: string): Promise<StoredNeed> {
  if ((given.reason?.length ?? 0) > reasonCharactersMax) {
    throw new TooLargeError(`a reason can have ${reasonCharactersMax} characters`, { hint: "send the rest as mail" });
  }
  const { db } = stores;
  const stored = () => needById(db, id) as StoredNeed;
  refuseIfAnswered(stored());
  const first = await requestOf(db, stored());
  if (typeof first === "object" && first.way.by === "keys")
    await pause(Math.min(dialogMs, Math.max(0, first.call.askedAt + dialogMs - wallMs())));
  const request = await requireAnswerable(stores, stored(), whereToGo);
  const { way } = request;
  const decision: Decision = { ...given, at: wallMs(), outcome: way.by === "keys" ? "sent" : "unsent" };
  await db.write(() => {
    refuseIfAnswered(stored());
    saveDecision(db, id, decision);
  });
  if (way.by === "keys") {
    // The write may have waited for a lock, and nothing may come between the last look and the key.
    await requireAnswerable(stores, stored(), whereToGo).catch(async (error) => {
      await db.write(() => saveDecision(db, id, null));
      throw error;
    });
    await pressKey(request, way, given.answer);
  }
  const outcome = await awaitOutcome(stores, request, id);
  if (outcome) await db.write(() => saveDecision(db, id, { ...decision, outcome }));
  if (outcome === "overtaken") refuseIfAnswered(stored());
  return stored();
}
