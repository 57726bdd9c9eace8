/** `GET /page/events`: an overview, and then what changes in it. */
import { orUndefined } from "../../errors.ts";
import { lastSeq } from "../../hub/local/queue.ts";
import { elapsedMs, every, pause } from "../../time.ts";
import { Wakeup } from "../../wakeup.ts";
import { type Source, serverEvent } from "../feeds/source.ts";
import type { Service } from "../service.ts";
import type { Caller } from "../tokens.ts";
import { eventsBetween } from "./changes.ts";
import type { Overview, PageEvent } from "./shapes.ts";
import { tasksVersion } from "./tasks.ts";

/** Needs and agents' records are in the private store, which has no bell. */
const privateLookMs = 100;

/** For what no store shows, such as a hook that has stopped waiting for an answer. */
const unannouncedMs = 3_000;

export function pageEvents({ hub, changes, threads, tokens }: Service, me: Caller): Source {
  const wakeup = new Wakeup();
  const closed = new AbortController();
  let written = false;
  const stopListening = changes.listen(() => {
    written = true;
    wakeup.ring();
  });
  const privateVersion = () => orUndefined(() => tokens.db.version);
  let version = privateVersion();
  const stopLooking = every(privateLookMs, () => {
    const before = version;
    version = privateVersion();
    if (version !== before) wakeup.ring();
  });
  let shown: Overview | undefined;
  let restUntil = 0;

  /** What is quick to find out goes ahead of the overview, so that the page fetches new mail and tasks meanwhile. */
  function glance(before: Overview): PageEvent[] {
    written = false;
    shown = { ...before, last: lastSeq(hub.db), tasksVersion: tasksVersion(hub.db) };
    return [...eventsBetween(before, shown), { type: "receipts" }];
  }

  async function look(): Promise<PageEvent[]> {
    if (elapsedMs() < restUntil) await pause(restUntil - elapsedMs(), closed.signal);
    const [start, before] = [elapsedMs(), shown];
    shown = await threads.run({ lane: "read", member: me.member, signal: closed.signal }, "overview", me);
    // However busy the team, a page takes at most half of a thread.
    restUntil = 2 * elapsedMs() - start;
    return eventsBetween(before, shown);
  }

  async function* follow(): AsyncGenerator<string, undefined> {
    while (!closed.signal.aborted) {
      if (shown && written) yield serverEvent("changes", glance(shown));
      const events = await look();
      if (events.length > 0) yield serverEvent("changes", events);
      await wakeup.rest(unannouncedMs);
    }
  }

  const texts = follow();
  return {
    events: true,
    next: async () => (await texts.next()).value,
    async close() {
      stopListening();
      stopLooking();
      closed.abort();
      wakeup.ring();
    },
  };
}
