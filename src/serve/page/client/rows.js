/** @import { Row } from "./row.js" */
import { byId } from "./dom.js";

/** How far from the bottom still counts as being there. */
const bottomSlackPx = 8;

const scroller = byId("scroller");
const list = byId("messages");

/** The messages on the page, oldest first, and where the reader is among them. */
class Rows {
  /** @type {Row[]} */
  all = [];
  /** @type {Row | undefined} */
  #current;

  constructor() {
    list.addEventListener("focusin", ({ target }) => {
      this.#setCurrent(this.all.find(({ element }) => target instanceof Node && element.contains(target)));
    });
  }

  /** @param {Row | undefined} row */
  #setCurrent(row) {
    this.#current?.setCurrent(false);
    this.#current = row;
    row?.setCurrent(true);
  }

  /**
   * Shows exactly these, keeping still what is on screen.
   * @param {Row[]} rows
   */
  set(rows) {
    const kept = new Set(rows);
    const anchor = this.onScreen().find((row) => kept.has(row))?.article;
    const top = anchor?.getBoundingClientRect().top ?? 0;
    for (const row of this.all) if (!kept.has(row)) row.element.remove();
    let next = list.firstElementChild;
    for (const [index, { element, day }] of rows.entries()) {
      if (element === next) next = next.nextElementSibling;
      else list.insertBefore(element, next);
      day.hidden = day.textContent === rows[index - 1]?.day.textContent;
    }
    this.all = rows;
    if (anchor) scroller.scrollTop += anchor.getBoundingClientRect().top - top;
    if (!list.contains(document.activeElement)) this.#setCurrent(rows.at(-1));
  }

  onScreen() {
    const view = scroller.getBoundingClientRect();
    return this.all.filter(({ article }) => {
      const { top, bottom } = article.getBoundingClientRect();
      return bottom > view.top && top < view.bottom;
    });
  }

  /** How many screens lie above and below what is shown. */
  room() {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    const below = scrollHeight - scrollTop - clientHeight;
    return { above: scrollTop / clientHeight, below: below / clientHeight, atBottom: below <= bottomSlackPx };
  }

  /**
   * Scrolls to a message, with a little of what came before it; or to the end.
   * @param {Row} [row]
   */
  scrollTo(row) {
    scroller.scrollTop = row ? row.element.offsetTop - scroller.clientHeight / 8 : scroller.scrollHeight;
  }

  /**
   * Moves the focus by one message, starting from the last on screen.
   * @param {1 | -1} step
   */
  move(step) {
    const from = list.contains(document.activeElement) && this.#current ? this.all.indexOf(this.#current) : -1;
    const row = from < 0 ? this.onScreen().at(-1) : this.all[from + step];
    row?.article.focus({ preventScroll: true });
    row?.article.scrollIntoView({ block: "nearest" });
  }
}

export const rows = new Rows();
