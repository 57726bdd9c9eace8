/** `GET /page/events`: an overview, and then what changes in it. */
import { orUndefined } from "../../errors.ts";
import { elapsedMs, every, pause } from "../../time.ts";
import { Wakeup } from "../../wakeup.ts";
import { type Source, serverEvent } from "../feeds/source.ts";
import type { Service } from "../service.ts";
import type { Caller } from "../tokens.ts";
import { eventsBetween } from "./changes.ts";
import type { Overview } from "./shapes.ts";

/** Needs and agents' records are in the private store, which has no bell. */
const privateLookMs = 100;

/** For what no store shows, such as a hook that has stopped waiting for an answer. */
const unannouncedMs = 3_000;

export function pageEvents({ changes, threads, tokens }: Service, me: Caller): Source {
  const wakeup = new Wakeup();
  const closed = new AbortController();
  let written = false;
  const stopListening = changes.listen(() => {
    written = true;
    wakeup.ring();
  });
  const privateVersion = () => orUndefined(() => JSON.stringify(tokens.db.get("PRAGMA data_version")));
  let version = privateVersion();
  const stopLooking = every(privateLookMs, () => {
    const before = version;
    version = privateVersion();
    if (version !== before) wakeup.ring();
  });
  let shown: Overview | undefined;
  let restUntil = 0;

  async function look(): Promise<string> {
    const receipts = written ? [{ type: "receipts" as const }] : [];
    written = false;
    const start = elapsedMs();
    const overview = await threads.run({ lane: "read", member: me.member, signal: closed.signal }, "overview", me);
    // However busy the team, a page takes at most half of a thread.
    restUntil = 2 * elapsedMs() - start;
    const events = [...eventsBetween(shown, overview), ...receipts];
    shown = overview;
    return events.length > 0 ? serverEvent("changes", events) : "";
  }

  return {
    events: true,
    async next() {
      for (;;) {
        if (shown) await wakeup.rest(unannouncedMs);
        if (elapsedMs() < restUntil) await pause(restUntil - elapsedMs(), closed.signal);
        if (closed.signal.aborted) return undefined;
        const text = await look();
        if (text) return text;
      }
    },
    async close() {
      stopListening();
      stopLooking();
      closed.abort();
      wakeup.ring();
    },
  };
}
