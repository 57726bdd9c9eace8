/** What a watcher does for its session between hooks. */

import { hosts } from "../../hosts/hosts.ts";
import { turnIsOpen } from "../../sessions/advance.ts";
import { moveSession, reportSession } from "../../sessions/move.ts";
import { settleReceipts } from "../../sessions/receipts.ts";
import { sessionByRun } from "../../sessions/records.ts";
import type { Session } from "../../sessions/session.ts";
import type { Stores } from "../../sessions/stores.ts";
import { wallMs } from "../../time.ts";
import type { Sink } from "../sink.ts";

/** A host's own status lags its hooks, so it is believed only after they have been quiet for this long. */
const quietMs = 2000;

/** A hook or a sink has marked what it handed over within this. */
const handOverMs = 5000;

async function closeSilentTurn({ db, hub }: Stores, session: Session): Promise<void> {
  if (!turnIsOpen(session) || wallMs() - session.eventAt < quietMs) return;
  if (!(await hosts[session.host].hooks.wake?.load())?.atRest?.(session)) return;
  await moveSession(db, session, "halt");
  await reportSession(hub, session);
}

/** `sink`, which also settles the session's receipts and closes turns that ended with no hook. */
export function tending(sink: Sink, stores: Stores, run: number): Sink {
  let busy = false;
  let awaiting = true;
  let putAt = 0;

  async function tend(): Promise<void> {
    const session = sessionByRun(stores.db, run);
    if (!session || session.state === "ended") return;
    await closeSilentTurn(stores, session);
    if (!awaiting && wallMs() - Math.max(putAt, session.eventAt) > handOverMs) return;
    awaiting = (await settleReceipts(stores, session)).length > 0;
  }

  return {
    ...sink,
    put: (messages, handover) =>
      sink.put(messages, handover).finally(() => {
        putAt = wallMs();
      }),
    // The watcher asks this regularly, which saves an idle process a timer of its own.
    gone() {
      if (!busy) {
        busy = true;
        // What fails now, with the hub away or the store busy, is tried again.
        tend()
          .catch(() => {})
          .finally(() => {
            busy = false;
          });
      }
      return sink.gone();
    },
  };
}
