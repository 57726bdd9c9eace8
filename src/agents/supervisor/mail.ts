import type { Hub } from "../../hub/hub.ts";
import { pause } from "../../time.ts";

/** A burst of mail is one cause for a check, and a hub that fails is asked no more often. */
const restMs = 1000;
const batchMessagesMax = 64;

/** Hears of mail for the agents that only keys can wake. It takes none of it. */
export class MailAlarms {
  readonly #alarms = new Map<string, { stop: AbortController; newest?: string }>();

  constructor(private readonly ring: () => void) {}

  /** The id of the newest message for the name, if any has been pending while it was listened for. */
  newest(name: string): string | undefined {
    return this.#alarms.get(name)?.newest;
  }

  /** Listens for these names, and for no others. */
  listenFor(names: Map<string, () => Promise<Hub | undefined>>): void {
    for (const [name, { stop }] of this.#alarms) {
      if (names.has(name)) continue;
      stop.abort();
      this.#alarms.delete(name);
    }
    for (const [name, hub] of names) if (!this.#alarms.has(name)) void this.#listen(name, hub);
  }

  async #listen(name: string, open: () => Promise<Hub | undefined>): Promise<void> {
    const alarm: { stop: AbortController; newest?: string } = { stop: new AbortController() };
    const { signal } = alarm.stop;
    this.#alarms.set(name, alarm);
    const follow = async () => {
      const reader = await (await open())?.read({ name }, { peek: true, waking: true });
      try {
        while (reader && !signal.aborted) {
          const newest = (await reader.take(batchMessagesMax)).at(-1)?.id;
          alarm.newest = newest ?? alarm.newest;
          if (newest) this.ring();
          await (newest ? pause(restMs, signal) : reader.changed(signal));
        }
      } finally {
        await reader?.close();
      }
    };
    while (!signal.aborted)
      await follow()
        .catch(() => {})
        .then(() => pause(restMs, signal));
  }
}
