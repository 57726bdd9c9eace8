/** The middle of the page: whatever is open, with its heading, its messages and the box to write in. */
/** @import { Entry, Overview } from "../shapes.ts" */
/** @import { Route } from "./route.js" */
import { messageOf, statusOf } from "./api.js";
import { Composer } from "./composer.js";
import { byId, h, redraw, say } from "./dom.js";
import { drawHeading, emptyNote } from "./heading.js";
import { placeOf } from "./row.js";
import { rows } from "./rows.js";
import { Timeline } from "./timeline.js";
import { sameName } from "./words.js";

/** Enough of a message to tell which is being answered. */
const quoteCharacters = 140;

/** Scroll events come every frame, so a gap this long means that it has stopped. */
const scrollRestMs = 150;

export class Conversation {
  /** @type {Timeline | undefined} */
  #timeline;
  /** @type {Entry | undefined} The message that a thread's box answers. */
  #opening;
  /** @type {string | undefined} */
  #refusal;
  #away = false;
  #composer;

  /**
   * @param {Overview} overview
   * @param {() => void} poke Asks for a refresh.
   */
  constructor(overview, poke) {
    this.overview = overview;
    /** @param {number | "latest" | undefined} goal */
    const jump = (goal) => {
      if (goal !== undefined) this.#timeline?.aim(goal);
      poke();
    };
    this.#composer = new Composer(() => jump(this.#timeline?.following ? undefined : "latest"));
    byId("to-latest").addEventListener("click", () => jump("latest"));
    byId("to-unread").addEventListener("click", () => jump(this.#unread()?.first));
    const scroller = byId("scroller");
    let top = 0;
    let resting = 0;
    scroller.addEventListener("scroll", () => {
      const timeline = this.#timeline;
      if (!timeline) return;
      // Only the reader stops the following, by scrolling up: a message that grows does not.
      if (rows.room().atBottom) timeline.following = !timeline.later;
      else if (scroller.scrollTop < top) timeline.following = false;
      top = scroller.scrollTop;
      this.#drawJumps();
      // The receipts of what has come into view are looked at once the scrolling rests.
      clearTimeout(resting);
      if (timeline.wantsMore()) poke();
      else if (!timeline.following) resting = setTimeout(poke, scrollRestMs);
    });
    const resized = new ResizeObserver(() => this.#timeline?.following && rows.scrollTo());
    for (const id of ["scroller", "messages"]) resized.observe(byId(id));
    // What the reader opens must stay where it is, though it makes the list longer.
    byId("messages").addEventListener("click", ({ target }) => {
      if (this.#timeline && target instanceof Element && target.matches(".unfold")) this.#timeline.following = false;
    });
    document.addEventListener("visibilitychange", () => {
      this.#away ||= document.hidden;
    });
  }

  /** @param {Route | undefined} route */
  open(route) {
    const { me } = this.overview;
    /** @param {Entry} entry */
    const reply = (entry) => {
      const quote = `Reply to ${entry.from}: ${entry.body.slice(0, quoteCharacters)}`;
      this.#composer.replyTo({ to: placeOf(entry, me), replyTo: entry.id, quote });
    };
    this.#timeline?.close();
    rows.set([]);
    this.#timeline = route && new Timeline(route, { me, reply });
    this.#opening = undefined;
    this.#refusal = undefined;
    this.#composer.open(`draft:${me}:${route?.name ?? (route?.thread ? `/${route.thread}` : "/")}`.toLowerCase());
    this.draw();
  }

  /** Gives whether another refresh is due at once. */
  async sync() {
    const timeline = this.#timeline;
    if (!timeline || document.hidden) return false;
    try {
      await timeline.sync(this.#away);
      this.#away = false;
      if (timeline === this.#timeline) this.#refusal = undefined;
    } catch (error) {
      if (![400, 404, 413, 414, 431].includes(statusOf(error))) throw error;
      if (timeline === this.#timeline) this.#refusal = messageOf(error);
    }
    this.draw();
    return !this.#refusal && timeline.wantsMore();
  }

  #unread() {
    return this.overview.unread.find(({ name }) => sameName(name, this.#timeline?.route.name));
  }

  #drawJumps() {
    const timeline = this.#timeline;
    const unread = this.#unread();
    const top = rows.onScreen()[0]?.entry.seq ?? 0;
    say(byId("to-unread"), unread && unread.first < top && `↑ ${unread.count} unread`);
    byId("to-latest").hidden = !timeline?.loaded || timeline.following || (rows.room().atBottom && !timeline.later);
  }

  draw() {
    const { overview } = this;
    const timeline = this.#timeline;
    const route = timeline?.route;
    if (route?.thread) this.#opening ??= rows.all[0]?.entry;
    const threadPlace = this.#opening && placeOf(this.#opening, overview.me);
    const place = [...overview.rooms, ...overview.members].find(({ name }) =>
      sameName(name, route?.name ?? threadPlace),
    );
    this.#composer.setTarget(place && { to: place.name, replyTo: this.#opening?.id });
    drawHeading(route, overview, threadPlace);
    const empty = (!timeline || timeline.loaded) && rows.all.length === 0;
    redraw(byId("note"), this.#refusal ? [h("p", {}, this.#refusal)] : empty ? emptyNote(route, overview) : []);
    this.#drawJumps();
  }
}
