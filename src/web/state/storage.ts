/** The browser's storage, which is per origin and so per port. Where it is full or forbidden, memory stands in. */
import { signal } from "@preact/signals";

const prefix = "belay:";

function everything(): Record<string, string> {
  try {
    const own = Object.entries(localStorage).filter(([key]) => key.startsWith(prefix));
    return Object.fromEntries(own.map(([key, value]) => [key.slice(prefix.length), value]));
  } catch {
    return {};
  }
}

/** Follows what other tabs store too. */
export const stored = signal<Record<string, string | undefined>>(everything());

window.addEventListener("storage", ({ key, newValue }) => {
  if (key?.startsWith(prefix)) stored.value = { ...stored.value, [key.slice(prefix.length)]: newValue ?? undefined };
});

/** Undefined forgets it. */
export function remember(key: string, value: string | undefined): void {
  if (stored.peek()[key] === value) return;
  stored.value = { ...stored.peek(), [key]: value };
  try {
    if (value === undefined) localStorage.removeItem(prefix + key);
    else localStorage.setItem(prefix + key, value);
  } catch {
    // It lasts until the page is left.
  }
}

export function forgetAll(): void {
  for (const key of Object.keys(stored.peek())) remember(key, undefined);
}
