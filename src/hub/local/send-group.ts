import type { Config } from "../../config/load.ts";
import { BelayError } from "../../errors.ts";
import type { Database } from "../../store/database.ts";
import { checkDraft } from "../draft.ts";
import type { Actor, Draft } from "../hub.ts";
import { newMessageIds } from "../ids.ts";
import { send } from "./send.ts";

/** Makes one synced commit. Gives each send's message or refusal, and the members who are owed anything. */
export async function sendGroup(
  db: Database,
  config: Config,
  sends: { me: Actor; draft: Draft }[],
  signal?: AbortSignal,
) {
  const ids = newMessageIds(sends.length);
  const store = ({ me, draft }: (typeof sends)[number], index: number) => {
    checkDraft(draft);
    return send(db, config, me, draft, ids[index]);
  };
  const alone = (one: (typeof sends)[number], index: number) => {
    try {
      return db.part(() => store(one, index));
    } catch (error) {
      // Any other failure may have undone the whole transaction.
      if (error instanceof BelayError) return error;
      throw error;
    }
  };
  let refused = false;
  const together = () => {
    try {
      return sends.map(store);
    } catch (error) {
      refused = error instanceof BelayError;
      throw error;
    }
  };
  // A savepoint for each send is slow, so that is paid for only once one has been refused.
  const sent = await db.write(together, { signal }).catch((error) => {
    if (!refused) throw error;
    return db.write(() => sends.map(alone), { signal });
  });
  return {
    results: sent.map((one) => (one instanceof Error ? one : one.message)),
    owed: new Set(sent.flatMap((one) => (one instanceof Error ? [] : one.owed.map(({ id }) => id)))),
  };
}
