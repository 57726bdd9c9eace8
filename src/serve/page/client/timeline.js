/** @import { Entry, Stretch } from "../shapes.ts" */
/** @import { Route } from "./route.js" */
import { progress, stretch } from "./api.js";
import { Row } from "./row.js";
import { rows } from "./rows.js";

/** The page holds no more messages than this, however far one scrolls. */
const rowsMax = 200;

/** More is loaded when less than this many screens are left to scroll. */
const screensAhead = 1;

/** A moving window on one conversation, thread or search. Call `sync` one at a time. */
export class Timeline {
  /** Whether there are messages beyond each end of the window. */
  earlier = false;
  later = false;
  loaded = false;
  /** Whether new messages scroll into view. */
  following = true;
  #end = 0;
  #closed = false;
  /** @type {number | "latest" | "unread" | undefined} */
  #goal;

  /**
   * @param {Route} route
   * @param {{ me: string, reply(entry: Entry): void }} setting
   */
  constructor(route, setting) {
    this.route = route;
    this.setting = { ...setting, route };
    this.#goal = route.at ?? "unread";
    rows.set([]);
  }

  close() {
    this.#closed = true;
  }

  /**
   * Makes the next `sync` go to a message's place, or to the end.
   * @param {number | "latest"} goal
   */
  aim(goal) {
    this.#goal = goal;
  }

  /**
   * @param {{ before?: number, after?: number }} range
   * @returns {Promise<(Stretch & { fresh: Row[] }) | undefined>} Undefined if the reader has gone elsewhere meanwhile.
   */
  async #fetch(range) {
    const { name, thread, search } = this.route;
    const found = await stretch({ name, thread, search, ...range });
    return this.#closed ? undefined : { ...found, fresh: found.entries.map((entry) => new Row(entry, this.setting)) };
  }

  /** @param {Row} [row] */
  #land(row) {
    rows.scrollTo(row);
    this.following = !this.later && rows.room().atBottom;
  }

  /** @param {number | "latest" | "unread"} goal */
  async #open(goal) {
    const placed = typeof goal === "number";
    const found = await this.#fetch(placed ? { after: goal - 1 } : {});
    if (!found) return;
    this.earlier = placed || found.more;
    this.later = placed && found.more;
    this.#end = found.end;
    this.loaded = true;
    if (this.#goal === goal) this.#goal = undefined;
    rows.set(found.fresh);
    if (placed) await this.#loadEarlier();
    if (this.#closed) return;
    // A search, or a backlog longer than the window, opens at its newest.
    const first = found.fresh.find(({ unread }) => unread);
    const whole = goal === "unread" && !this.route.search && !(this.earlier && first === found.fresh[0]);
    const start = placed ? found.fresh[0] : whole ? first : undefined;
    if (start && start !== rows.all[0]) start.element.classList.add(start.unread ? "new" : "sought");
    this.#land(start);
  }

  async #loadEarlier() {
    const found = await this.#fetch({ before: rows.all[0]?.entry.seq ?? this.#end + 1 });
    if (!found) return;
    const all = [...found.fresh, ...rows.all];
    this.earlier = found.more;
    rows.set(all.slice(0, rowsMax));
    if (all.length <= rowsMax) return;
    this.later = true;
    this.#end = rows.all.at(-1)?.entry.seq ?? 0;
  }

  /** @param {boolean} returning Whether the reader was away, and should start at the first thing that they missed. */
  async #loadLater(returning) {
    const found = await this.#fetch({ after: this.#end });
    if (!found) return;
    const { following } = this;
    // Too many came to scroll through. They stay unread, and the page says so.
    if (found.more && following && !returning) return this.#open("latest");
    const all = [...rows.all, ...found.fresh];
    if (all.length > rowsMax && rows.room().below > screensAhead) {
      // Making room would take away what is being read.
      this.later = true;
      return;
    }
    this.later = found.more;
    this.#end = found.end;
    if (found.fresh.length === 0) return;
    this.earlier ||= all.length > rowsMax;
    rows.set(all.slice(-rowsMax));
    if (following) this.#land(returning ? found.fresh.find(({ unread }) => unread) : undefined);
  }

  async #updateShown() {
    const shown = rows.onScreen();
    if (shown.length === 0) return;
    const states = new Map((await progress(shown.map(({ entry }) => entry.seq))).map((state) => [state.seq, state]));
    if (this.#closed) return;
    for (const row of shown) {
      const state = states.get(row.entry.seq);
      if (state) row.update(state);
    }
    const pruned = shown.filter(({ entry }) => !states.has(entry.seq));
    if (pruned.length === 0) return;
    rows.set(rows.all.filter((row) => !pruned.includes(row)));
    // Those that take their place may be gone too.
    await this.#updateShown();
  }

  /** Whether the reader is near an end of the window that has more beyond it. */
  wantsMore() {
    const { above, below } = rows.room();
    const full = rows.all.length >= rowsMax;
    return (
      (this.earlier && above < screensAhead && !(full && below < screensAhead)) ||
      (this.later && below < screensAhead && !(full && above < screensAhead))
    );
  }

  /**
   * Brings the window up to date, and extends it towards where the reader is going.
   * @param {boolean} returning
   */
  async sync(returning) {
    if (this.#goal !== undefined) return this.#open(this.#goal);
    if (!this.later || rows.room().below < screensAhead) await this.#loadLater(returning);
    if (!this.#closed && this.earlier && rows.room().above < screensAhead) await this.#loadEarlier();
    if (!this.#closed) await this.#updateShown();
  }
}
