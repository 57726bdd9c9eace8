/** The scrolling pane of a timeline: all of its measuring and moving. */

/** Layout is in fractions of a pixel, and scrolling in whole ones. */
const slackPx = 2;

/** Leaves room for the line above the message that is opened at. */
const leadPx = 44;

export class Viewport {
  element: HTMLElement | null = null;
  #land: (() => void) | undefined;

  readonly attach = (element: HTMLElement | null): void => {
    this.element = element;
  };

  rows(): HTMLElement[] {
    return [...(this.element?.querySelectorAll<HTMLElement>(".message") ?? [])];
  }

  /** How many screens are left to scroll each way. */
  room(): { above: number; below: number; atBottom: boolean } {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = this.element ?? {};
    const below = scrollHeight - scrollTop - clientHeight;
    return { above: scrollTop / clientHeight, below: below / clientHeight, atBottom: below <= slackPx };
  }

  /** Gives a function that tells whether a height in the window is inside the pane. */
  shows(): (y: number) => boolean {
    const { top = 0, bottom = 0 } = this.element?.getBoundingClientRect() ?? {};
    return (y) => y >= Math.max(top, 0) - slackPx && y <= Math.min(bottom, innerHeight) + slackPx;
  }

  /** The places of the messages of which any part shows. */
  onScreen(): number[] {
    const { top = 0, bottom = 0 } = this.element?.getBoundingClientRect() ?? {};
    return this.rows().flatMap((row) => {
      const box = row.getBoundingClientRect();
      return box.bottom > top && box.top < bottom ? Number(row.dataset.seq) : [];
    });
  }

  toEnd(): void {
    this.element?.scrollTo(0, this.element.scrollHeight);
  }

  #offsetOf(seq: number | undefined): number | undefined {
    const row = this.element?.querySelector(`[data-seq="${seq}"]`);
    return row && this.element ? row.getBoundingClientRect().top - this.element.getBoundingClientRect().top : undefined;
  }

  /** Call it before the messages change. Once they are drawn it goes to the goal, or keeps those on screen still. */
  afterDrawing(goal: number | "latest" | undefined): Promise<void> {
    const seq = typeof goal === "number" ? goal : this.onScreen()[0];
    const wanted = (goal === undefined ? this.#offsetOf(seq) : leadPx) ?? 0;
    return new Promise((resolve) => {
      this.#land = () => {
        const moved = (this.#offsetOf(seq) ?? wanted) - wanted;
        if (goal === "latest") this.toEnd();
        else if (moved !== 0) this.element?.scrollBy(0, moved);
        resolve();
      };
    });
  }

  /** Call it after the messages are drawn, and before they are painted. */
  drawn(): void {
    this.#land?.();
    this.#land = undefined;
  }
}
