/** The one hook that may wait: it stays while its request is open, and prints a person's decision. */
import type { Hooked } from "../agents/record.ts";
import { waitSecondsMax } from "../hosts/decision-profile.ts";
import { hasLookAlike, requestOf } from "../needs/approvals/request.ts";
import { requestKey } from "../needs/causes.ts";
import { agentSource, lastingNeeds, needById, saveDecision } from "../needs/store.ts";
import { liveness, storedIdentity } from "../process/identity.ts";
import { readProcess } from "../process/read.ts";
import type { Process } from "../process/source.ts";
import { setupFor } from "../setup/settings.ts";
import { unsynced } from "../store/database.ts";
import { openPrivateStore } from "../store/private.ts";
import { elapsedMs, pause } from "../time.ts";
import type { Hook } from "./decode.ts";
import { writeToHost } from "./stdio.ts";

const lookMs = 200;

/** It leaves by itself, before the host would end it and report a failure. */
const waitMsMax = (waitSecondsMax - 60) * 1000;

/** `agent` is as this hook has recorded it. Leaving with nothing printed leaves the request to the terminal. */
export async function awaitDecision(
  { host, profile, input, runner }: Hook,
  { name, session, observed }: Hooked,
): Promise<void> {
  if (session.headless || input.reminder) return;
  const db = await openPrivateStore();
  try {
    const id = lastingNeeds(db, agentSource(name)).find(({ cause }) => cause === requestKey(observed.askedAt ?? 0))?.id;
    const open = async () => {
      const need = id && needById(db, id);
      const request = need && (await requestOf(db, need));
      return need && typeof request === "object" && !hasLookAlike(request) ? { ...request, need } : undefined;
    };
    const way = (await open())?.way;
    if (!id || way?.by !== "hook" || !way.mayWait(input, runner)) return;
    const waiter = storedIdentity(readProcess(process.pid) as Process);
    await db.write(() => db.run("UPDATE needs SET waiter = ? WHERE id = ?", waiter, id), unsynced);
    if (way.opening) writeToHost(way.opening);

    for (const deadline = elapsedMs() + waitMsMax; elapsedMs() < deadline; await pause(lookMs)) {
      const now = await open();
      if (!now || db.stranded || liveness(session.owner) === "dead" || !setupFor(host, session.cwd)) return;
      const { decision } = now.need;
      if (!decision) continue;
      // No hook reports an answer in the terminal, and one that has just been given wins.
      const status = (await profile.wake?.load())?.status?.(session);
      if (status && status.state !== "waiting") continue;
      const isOpen = await db.write(() => {
        if (needById(db, id)?.closedAt !== null) return false;
        saveDecision(db, id, { ...decision, outcome: "sent" });
        return true;
      });
      if (isOpen) writeToHost(way.reply({ id, ...decision }));
      return;
    }
  } finally {
    db.close();
  }
}
