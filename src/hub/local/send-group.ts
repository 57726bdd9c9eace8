import type { Config } from "../../config/load.ts";
import { BelayError } from "../../errors.ts";
import type { Database } from "../../store/database.ts";
import { checkDraft } from "../draft.ts";
import type { Actor, Draft } from "../hub.ts";
import { newMessageId } from "../ids.ts";
import { send } from "./send.ts";

/** The ids of one commit start alike, so that it writes one page of their index instead of a page for each. */
const sharedIdCharacters = 3;

/** Makes one synced commit. Gives each send's message or refusal, and the members who are owed anything. */
export function sendGroup(db: Database, config: Config, sends: { me: Actor; draft: Draft }[]) {
  const start = newMessageId().slice(0, sharedIdCharacters);
  const store = ({ me, draft }: (typeof sends)[number]) => {
    checkDraft(draft);
    return send(db, config, me, draft, start + newMessageId().slice(sharedIdCharacters));
  };
  const orRefusal = <Result>(work: () => Result): Result | BelayError => {
    try {
      return db.write(work);
    } catch (error) {
      // Any other failure may have undone the whole transaction.
      if (error instanceof BelayError) return error;
      throw error;
    }
  };
  // A savepoint for each send is dear, so that is paid for only once one has been refused.
  const together = orRefusal(() => sends.map(store));
  const sent = Array.isArray(together) ? together : db.write(() => sends.map((one) => orRefusal(() => store(one))));
  return {
    results: sent.map((one) => (one instanceof Error ? one : one.message)),
    owed: new Set(sent.flatMap((one) => (one instanceof Error ? [] : one.owed.map(({ id }) => id)))),
  };
}
