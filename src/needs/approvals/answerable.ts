import { liveness } from "../../process/identity.ts";
import type { Database } from "../../store/database.ts";
import type { StoredNeed } from "../store.ts";
import { hasLookAlike, type Request, requestOf } from "./request.ts";

/** Why an answer would not get to the host now, if that is so. */
export async function obstacleTo(request: Request, { waiter }: StoredNeed): Promise<string | undefined> {
  if (request.way.by === "keys") return (await import("./keys.ts")).obstacleToKey(request, request.way);
  if (hasLookAlike(request)) return "another open request looks the same";
  return liveness(waiter) === "alive" ? undefined : "no hook is waiting for the answer";
}

export async function isAnswerable(db: Database, need: StoredNeed): Promise<boolean> {
  const request = !need.decision && (await requestOf(db, need));
  return typeof request === "object" && (await obstacleTo(request, need)) === undefined;
}
