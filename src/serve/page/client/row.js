/** @import { Entry, Progress } from "../shapes.ts" */
/** @import { Receipt } from "../../../hub/hub.ts" */
/** @import { Route } from "./route.js" */
import { messageOf, wholeBody } from "./api.js";
import { renderBody, renderWhole } from "./body.js";
import { h, say } from "./dom.js";
import { hrefOf } from "./route.js";
import { clock, day, hueOf, moment, sameName, size } from "./words.js";

const stateWords = { pending: "Pending for", delivered: "Delivered to", seen: "Seen by" };

/** @param {Receipt[]} receipts */
function summary(receipts) {
  const pending = receipts.filter(({ state }) => state === "pending");
  if (pending.length > 0) return `pending for ${pending.length === 1 ? pending[0]?.name : pending.length}`;
  return receipts.every(({ state }) => state === "seen") ? "seen" : "delivered";
}

/** @param {Receipt[]} receipts */
function roll(receipts) {
  const lines = Object.entries(stateWords).flatMap(([wanted, words]) => {
    const names = receipts.filter(({ state }) => state === wanted).map(({ name }) => name);
    return names.length > 0 ? [`${words} ${names.join(", ")}`] : [];
  });
  return lines.join("\n") || "Owed to nobody";
}

/**
 * The conversation that a message belongs to, for this viewer.
 * @param {Entry} entry
 * @param {string} me
 */
export const placeOf = ({ kind, from, to }, me) => (kind === "room" || sameName(from, me) ? to : from);

/** One message on the page. */
export class Row {
  /** Whether the viewer has yet to be shown it. */
  unread = false;
  #receipts = h("button", { type: "button", class: "quiet receipts", "data-key": "i", "aria-expanded": "false" });
  #details = h("p", { class: "details", hidden: "" });
  #replies;
  #body;

  /**
   * @param {Entry} entry
   * @param {{ me: string, route: Route, reply(entry: Entry): void }} setting
   */
  constructor(entry, { me, route, reply }) {
    const { id, seq, at, from, to, kind, parent, replyTo, wholeBytes } = entry;
    this.entry = entry;
    this.me = me;
    /** Only its start is on the page. */
    this.folded = wholeBytes !== null;
    this.day = h("p", { class: "day" }, day(at));
    const thread = hrefOf({ thread: id });
    this.#replies = h("a", { class: "replies", href: thread });
    this.#body = renderBody(entry.body, me);
    this.inThread = route.thread !== undefined;

    const place = placeOf(entry, me);
    const plain = sameName(place, route.name) && (kind === "room" || sameName(to, me) || sameName(from, me));
    const where = h(
      "a",
      { class: "where", href: hrefOf({ name: place, at: seq }) },
      `${kind === "room" ? "in" : "to"} ${to}`,
    );
    const answer = h("button", { type: "button", class: "quiet", "data-key": "r" }, "Reply");
    const unfold = h(
      "button",
      { type: "button", class: "quiet unfold", "data-key": "o" },
      `Show all ${size(wholeBytes ?? 0)}`,
    );
    const actions = h(
      "span",
      { class: "actions" },
      answer,
      !this.inThread && h("a", { href: thread, "data-key": "t" }, "Thread"),
    );
    const time = h("time", { datetime: at, title: moment(at) }, clock(at));
    this.article = h(
      "article",
      { class: "message", tabindex: "-1", "data-id": id },
      h("span", { class: `avatar ${hueOf(from)}`, "aria-hidden": "true" }, from.slice(0, 1).toUpperCase()),
      h("header", {}, h("b", { class: "from" }, from), !plain && where, time, actions, this.#receipts),
      replyTo &&
        h(
          "a",
          { class: "parent", href: thread },
          parent && h("b", {}, parent.from),
          parent?.excerpt ?? "an earlier message",
        ),
      this.#body,
      this.folded && unfold,
      this.#details,
      this.#replies,
    );
    this.element = h("div", {}, this.day, this.article);
    this.setCurrent(false);
    this.update(entry);

    answer.addEventListener("click", () => reply(entry));
    unfold.addEventListener("click", () => this.#unfold(unfold));
    this.#receipts.addEventListener("click", () => {
      this.#details.hidden = !this.#details.hidden;
      this.#receipts.ariaExpanded = String(!this.#details.hidden);
    });
  }

  /** @param {HTMLElement} button */
  async #unfold(button) {
    try {
      const whole = renderWhole(await wholeBody(this.entry.id));
      this.#body.replaceWith(whole);
      whole.focus();
      button.remove();
      this.folded = false;
    } catch (error) {
      button.textContent = `Not loaded: ${messageOf(error)}. Try again`;
    }
  }

  /** @param {Progress} progress */
  update({ receipts, replies }) {
    const others = receipts.filter(({ name }) => !sameName(name, this.me));
    this.setUnread(receipts.some(({ name, state }) => state === "pending" && sameName(name, this.me)));
    say(this.#receipts, others.length > 0 ? summary(others) : "details");
    this.#receipts.classList.toggle("spare", others.length === 0);
    this.#receipts.classList.toggle(
      "pending",
      others.some(({ state }) => state === "pending"),
    );
    const details = `${roll(receipts)}\n${moment(this.entry.at)} · ${this.entry.id}`;
    if (this.#details.textContent !== details) this.#details.textContent = details;
    say(
      this.#replies,
      !this.inThread && replies > 0 && (replies === 1 ? "1 reply" : `${replies > 99 ? "99+" : replies} replies`),
    );
  }

  /** @param {boolean} unread */
  setUnread(unread) {
    this.unread = unread;
    this.article.classList.toggle("unread", unread);
  }

  /**
   * Only the current message is in the tab order, so that Tab crosses a long history in a few steps.
   * @param {boolean} current
   */
  setCurrent(current) {
    for (const control of [this.article, ...this.article.querySelectorAll("a, button")]) {
      control.setAttribute("tabindex", current ? "0" : "-1");
    }
  }
}
