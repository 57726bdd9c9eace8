/** Single-key shortcuts. Each does what a click on something would. */
import { byId } from "./dom.js";
import { rows } from "./rows.js";

/** @param {string} selector */
function links(selector) {
  return [...document.querySelectorAll(selector)].filter((link) => link instanceof HTMLAnchorElement);
}

/**
 * Follows the link after, or before, the one that is open.
 * @param {HTMLAnchorElement[]} all
 * @param {1 | -1} step
 */
function follow(all, step) {
  const choices = all.filter((link, index) => all.findIndex(({ hash }) => hash === link.hash) === index);
  const exact = choices.findIndex(({ hash }) => hash === location.hash);
  const open = exact < 0 ? choices.findIndex(({ ariaCurrent }) => ariaCurrent) : exact;
  choices.at(open < 0 ? Math.min(step, 0) : (open + step) % choices.length)?.click();
}

const showKeys = () => byId("keys", HTMLDialogElement).showModal();

/** @type {Record<string, () => void>} */
const actions = {
  n: () => follow([...links("a.need"), ...links("a.place.unread")], 1),
  "[": () => follow(links("a.place"), -1),
  "]": () => follow(links("a.place"), 1),
  j: () => rows.move(1),
  k: () => rows.move(-1),
  c: () => byId("draft").focus(),
  "/": () => {
    // At phone width the box is on the home screen.
    if (!byId("words").checkVisibility()) document.body.classList.remove("open");
    byId("words").focus();
  },
  "?": showKeys,
};

export function startKeys() {
  byId("show-keys").addEventListener("click", showKeys);
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!(target instanceof Element) || byId("app").hidden || target.closest("dialog")) return;
    if (target.matches("input, textarea")) {
      if (key === "Escape" && !event.isComposing) byId("scroller").focus();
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
