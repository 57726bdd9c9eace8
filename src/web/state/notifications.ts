/** A browser notification for each new need, for a person who has asked for them. */
import { computed, effect } from "@preact/signals";
import { needTitle } from "../text/words.ts";
import { isLoaded, needs } from "./overview.ts";
import { go } from "./route.ts";
import { remember, stored } from "./storage.ts";
import { toast } from "./toasts.ts";

export const canNotify = isSecureContext && "Notification" in globalThis;
export const notifying = computed(() => canNotify && stored.value.notify === "on");

let hasLock = false;

/** One tab of a browser notifies, and so goes on listening while it is hidden. */
export const isNotifier = () => hasLock && notifying.peek();

export async function toggleNotifying(): Promise<void> {
  if (notifying.value) return remember("notify", undefined);
  if ((await Notification.requestPermission()) === "granted") remember("notify", "on");
  else toast("The browser does not allow this page to notify you. Change that in its site settings.", { bad: true });
}

function show(title: string, body: string, tag: string): Notification | undefined {
  try {
    const notification = new Notification(title, { body, tag, icon: "assets/icon.svg" });
    notification.onclick = () => {
      focus();
      go({ screen: "team" });
    };
    return notification;
  } catch {
    // Phones take notifications only from a service worker.
    return undefined;
  }
}

export function startNotifying(): void {
  if (!canNotify) return;
  void navigator.locks.request("belay:notifier", () => {
    hasLock = true;
    return new Promise(() => {});
  });
  let known: Map<string, Notification | undefined> | undefined;
  effect(() => {
    if (!isLoaded.value) return;
    const open = new Map<string, Notification | undefined>();
    for (const need of needs.value) {
      const isNew = known && !known.has(need.id) && isNotifier();
      // Not the command, since a notification can show on a locked screen.
      open.set(need.id, isNew ? show(needTitle(need), need.reason, need.id) : known?.get(need.id));
    }
    for (const [id, notification] of known ?? []) if (!open.has(id)) notification?.close();
    known = open;
  });
}
