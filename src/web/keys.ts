/** Single-key shortcuts. None of them answers a request. */
import { computed, effect, signal } from "@preact/signals";
import { h } from "preact";
import { openDialog } from "./parts/dialog.tsx";
import { KeysDialog } from "./screens/keys-dialog.tsx";
import { calls, conversations, isLoaded, looping, needs } from "./state/overview.ts";
import { go, type Route, route } from "./state/route.ts";

const all = (selector: string) => [...document.querySelectorAll<HTMLElement>(selector)];

/** Drawing follows a change of address. */
const onceDrawn = (action: () => void) => setTimeout(() => requestAnimationFrame(action));

/** What `n` goes through, by the id of a need's card or a conversation's name. */
const stops = computed(() => {
  const found = new Map<string, Route>(needs.value.map(({ id }) => [`need-${id}`, { screen: "team" }]));
  const unread = conversations.value.filter((it) => it.unread > 0);
  for (const { name, at } of [...calls.value, ...looping.value, ...unread] as { name: string; at?: number }[]) {
    if (!found.has(name)) found.set(name, { screen: "to", about: name, at });
  }
  return found;
});

const focusedNeed = signal<string>();

/** The stops that came after the present one, when it last was one: reading a message takes it off the list. */
let ahead: string[] = [];

function noteAhead(): void {
  if (!isLoaded.value) return;
  const keys = [...stops.value.keys()];
  const index = keys.indexOf((route.value.screen === "to" ? route.value.about : focusedNeed.value) ?? "");
  if (index >= 0) ahead = keys.slice(index + 1);
}

function nextStop(): void {
  const key = [...ahead, ...stops.value.keys()].find((it) => stops.value.has(it));
  const to = stops.value.get(key ?? "");
  if (!key || !to) return;
  go(to);
  if (to.screen === "team") onceDrawn(() => document.getElementById(key)?.focus());
}

function nextConversation(step: 1 | -1): void {
  const links = all(".sidebar a.place");
  const open = links.findIndex(({ ariaCurrent }) => ariaCurrent);
  links.at(open < 0 ? Math.min(step, 0) : (open + step) % links.length)?.click();
}

function nextItem(step: 1 | -1): void {
  const items = all("main .message, main [data-item]");
  const index = items.findIndex((item) => item.contains(document.activeElement));
  const visible = items.filter(
    (item) => item.getBoundingClientRect().top < innerHeight && item.getBoundingClientRect().bottom > 0,
  );
  (index < 0 ? visible.at(Math.min(step, 0)) : items[index + step])?.focus();
}

function search(): void {
  const box = document.getElementById("words");
  if (box?.checkVisibility()) box.focus();
  else {
    go({ screen: "chats" });
    onceDrawn(() => box?.focus());
  }
}

export const showKeys = () => openDialog(h(KeysDialog, {}));

const actions: Record<string, () => void> = {
  n: nextStop,
  "[": () => nextConversation(-1),
  "]": () => nextConversation(1),
  j: () => nextItem(1),
  k: () => nextItem(-1),
  c: () => document.getElementById("draft")?.focus(),
  "/": search,
  "?": showKeys,
};

export function startKeys(): void {
  effect(noteAhead);
  document.addEventListener("focusin", ({ target }) => {
    focusedNeed.value = (target as Element).closest(".need")?.id;
  });
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!(target instanceof Element) || !document.querySelector(".sidebar") || target.closest("dialog")) return;
    if (target.matches("input, textarea, select")) {
      if (key === "Escape" && !event.isComposing) document.querySelector<HTMLElement>("main .scroller")?.focus();
      return;
    }
    // Many layouts need AltGr or Option for a bracket.
    if (event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph")) || (event.altKey && /^\w+$/.test(key)))
      return;
    const control = /^[a-z]$/.test(key) ? target.closest(".message")?.querySelector(`[data-key=${key}]`) : undefined;
    const arrow = target.matches(".message") ? { ArrowDown: "j", ArrowUp: "k" }[key] : undefined;
    const action = control instanceof HTMLElement ? () => control.click() : actions[arrow ?? key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
