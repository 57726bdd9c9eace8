/** Marks the viewer's mail: only what was really in front of them, unless they say otherwise. */
import type { Conversation } from "../../serve/page/shapes.ts";
import { api } from "../state/api.ts";
import { lastPlace } from "../state/overview.ts";
import type { Viewport } from "./viewport.ts";

/** An edge must be on screen at two looks in a row, so that what flies past in a scroll or a burst does not count. */
const lookMs = 350;

/** A message has been shown once its top and its bottom both have, together or one after the other. Gives a way to stop. */
export function markWhatIsShown(viewport: Viewport): () => void {
  /** Looks in a row at each edge, which stop counting at two. */
  let looks = new WeakMap<HTMLElement, { top: number; bottom: number }>();
  const timer = setInterval(() => {
    if (document.hidden || document.querySelector("dialog[open]")) {
      looks = new WeakMap();
      return;
    }
    const shows = viewport.shows();
    const shown = viewport.rows().filter((row) => {
      if (!row.matches(".unread:not(.folded)")) return false;
      const box = row.getBoundingClientRect();
      const seen = looks.get(row) ?? { top: 0, bottom: 0 };
      looks.set(row, seen);
      for (const edge of ["top", "bottom"] as const) {
        if (seen[edge] < 2) seen[edge] = box.height > 0 && shows(box[edge]) ? seen[edge] + 1 : 0;
      }
      return seen.top === 2 && seen.bottom === 2;
    });
    for (const row of shown) looks.delete(row);
    // After a failure they stay unread, and are tried again.
    if (shown.length > 0) api.ack(shown.map((row) => row.dataset.id as string)).catch(() => {});
  }, lookMs);
  return () => clearInterval(timer);
}

/** What comes after the person has asked stays unread. */
export async function markAllRead({ name }: Conversation): Promise<void> {
  const through = lastPlace.value;
  for (let ids = await api.unread(name, through); ids.length > 0; ids = await api.unread(name, through))
    await api.ack(ids);
}
