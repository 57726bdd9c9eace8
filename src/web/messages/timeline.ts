/** A moving window on one conversation, thread or search. */
import { batch, signal } from "@preact/signals";
import type { View } from "../../serve/page/history.ts";
import type { Entry } from "../../serve/page/shapes.ts";
import { api, isRefusal, messageOf } from "../state/api.ts";
import { isMe, lastPlace } from "../state/overview.ts";
import { Viewport } from "./viewport.ts";

/** The page holds no more messages than this, however far one scrolls. */
const entriesMax = 200;

/** More is loaded when less than this many screens are left to scroll. */
const screensAhead = 1;

/** A message's place, or the end. */
type Goal = number | "latest";

export const isUnread = ({ receipts }: Entry) => receipts.some(({ name, state }) => state === "pending" && isMe(name));

export class Timeline {
  readonly viewport = new Viewport();
  /** Undefined until the first have come. */
  readonly entries = signal<Entry[]>();
  readonly refusal = signal<string>();
  /** The place of the message that it opened at. */
  readonly start = signal<number>();
  /** Whether new messages scroll into view. */
  readonly following = signal(true);
  /** Whether there are messages beyond each end of the window. */
  #earlier = false;
  #later = false;
  #end = 0;
  #goal: Goal | undefined;
  #away = false;
  #due = false;
  #syncing = false;

  constructor(
    private readonly view: View,
    goal: Goal,
  ) {
    this.#goal = goal;
  }

  get #all(): Entry[] {
    return this.entries.peek() ?? [];
  }

  jump(goal: Goal): void {
    this.#goal = goal;
    void this.sync();
  }

  /** Following stops only when the reader scrolls up, and not when a message grows. */
  scrolled(up: boolean): void {
    if (this.viewport.room().atBottom) this.following.value = !this.#later;
    else if (up) this.following.value = false;
    if (this.#wantsEarlier() || this.#wantsLater()) void this.sync();
  }

  /** Without a goal, what is on screen stays where it is. */
  async #show(entries: Entry[], goal?: Goal): Promise<void> {
    const drawn = this.viewport.afterDrawing(goal ?? (this.following.peek() ? "latest" : undefined));
    batch(() => {
      this.entries.value = entries;
      if (typeof goal === "number") this.start.value = goal;
    });
    await drawn;
    if (goal !== undefined) this.following.value = !this.#later && this.viewport.room().atBottom;
  }

  async #open(goal: Goal): Promise<void> {
    const [before, after] = await Promise.all([
      api.stretch({ ...this.view, before: goal === "latest" ? undefined : goal }),
      goal === "latest" ? undefined : api.stretch({ ...this.view, after: goal - 1 }),
    ]);
    [this.#earlier, this.#later, this.#end] = [before.more, after?.more ?? false, (after ?? before).end];
    if (this.#goal === goal) this.#goal = undefined;
    await this.#show([...before.entries, ...(after?.entries ?? [])], after?.entries[0]?.seq ?? "latest");
  }

  async #loadEarlier(): Promise<void> {
    const found = await api.stretch({ ...this.view, before: this.#all[0]?.seq ?? this.#end + 1 });
    const all = [...found.entries, ...this.#all];
    this.#earlier = found.more;
    if (all.length > entriesMax) [this.#later, this.#end] = [true, all[entriesMax - 1]?.seq ?? 0];
    await this.#show(all.slice(0, entriesMax));
  }

  async #loadLater(): Promise<void> {
    const found = await api.stretch({ ...this.view, after: this.#end });
    const following = this.following.peek();
    // Too many came to scroll through. They stay unread, and the page says so.
    if (found.more && following && !this.#away) return this.#open("latest");
    const all = [...this.#all, ...found.entries];
    // Making room would take away what is being read.
    const isFull = all.length > entriesMax && this.viewport.room().below > screensAhead;
    this.#later = isFull || found.more;
    if (isFull) return;
    this.#end = found.end;
    this.#earlier ||= all.length > entriesMax;
    // One who was away starts at the first thing that they missed.
    const missed = following && this.#away ? found.entries.find(isUnread)?.seq : undefined;
    if (found.entries.length > 0) await this.#show(all.slice(-entriesMax), missed);
  }

  async #updateShown(): Promise<void> {
    const shown = this.viewport.onScreen();
    if (shown.length === 0) return;
    const states = new Map((await api.progress(shown)).map((state) => [state.seq, state]));
    const updated = this.#all.flatMap((entry) => {
      const state = states.get(entry.seq);
      if (!state) return shown.includes(entry.seq) ? [] : entry;
      const isSame =
        state.replies === entry.replies && JSON.stringify(state.receipts) === JSON.stringify(entry.receipts);
      return isSame ? entry : { ...entry, ...state };
    });
    // Dropping pruned messages brings others on screen, which may be pruned too.
    this.#due ||= states.size < shown.length;
    if (this.#all.some((entry, index) => entry !== updated[index])) await this.#show(updated);
  }

  #wantsEarlier(): boolean {
    const { above, below } = this.viewport.room();
    return this.#earlier && above < screensAhead && !(this.#all.length >= entriesMax && below < screensAhead);
  }

  #wantsLater(): boolean {
    if (!this.#later) return lastPlace.peek() > this.#end;
    const { above, below } = this.viewport.room();
    return below < screensAhead && !(this.#all.length >= entriesMax && above < screensAhead);
  }

  async #step(): Promise<void> {
    if (this.#goal !== undefined) await this.#open(this.#goal);
    else {
      if (this.#wantsLater()) await this.#loadLater();
      if (this.#wantsEarlier()) await this.#loadEarlier();
      await this.#updateShown();
    }
    this.#away = false;
    this.refusal.value = undefined;
    this.#due ||= this.#wantsEarlier() || (this.#later && this.#wantsLater());
  }

  /** Brings the window up to date, and extends it to where the reader is going. Calls made meanwhile get one more round. */
  async sync(): Promise<void> {
    this.#due = true;
    this.#away ||= document.hidden;
    if (this.#syncing) return;
    this.#syncing = true;
    while (this.#due && !document.hidden && this.viewport.element) {
      this.#due = false;
      // The stream reports a hub that is gone, and its return starts another round.
      await this.#step().catch((error) => {
        if (isRefusal(error) || !this.entries.peek()) this.refusal.value = messageOf(error);
      });
    }
    this.#syncing = false;
  }
}
