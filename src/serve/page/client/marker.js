/** Marks the viewer's mail, and only what was really in front of them. */
/** @import { Row } from "./row.js" */
import { ack } from "./api.js";
import { byId } from "./dom.js";
import { rows } from "./rows.js";

/** An edge must be on screen at two looks in a row, so that what flies past in a scroll or a burst does not count. */
const lookMs = 350;

/** Layout is in fractions of a pixel, and scrolling in whole ones. */
const slackPx = 2;

/** @typedef {{ top: number, bottom: number }} Sightings Looks in a row at each edge, which stop counting at two. */

/** @type {WeakMap<Row, Sightings>} */
let sightings = new WeakMap();

/** A message has been shown once its top and its bottom both have, together or one after the other. */
function shownRows() {
  const view = byId("scroller").getBoundingClientRect();
  const [from, to] = [Math.max(view.top, 0), Math.min(view.bottom, innerHeight)];
  return rows.all.filter((row) => {
    if (!row.unread || row.folded) return false;
    const box = row.article.getBoundingClientRect();
    const seen = sightings.get(row) ?? { top: 0, bottom: 0 };
    sightings.set(row, seen);
    for (const edge of /** @type {const} */ (["top", "bottom"])) {
      const inView = box.height > 0 && box[edge] >= from - slackPx && box[edge] <= to + slackPx;
      if (seen[edge] < 2) seen[edge] = inView ? seen[edge] + 1 : 0;
    }
    return seen.top === 2 && seen.bottom === 2;
  });
}

/** @param {() => void} marked Called after each attempt. */
export function startMarking(marked) {
  document.addEventListener("visibilitychange", () => {
    sightings = new WeakMap();
  });
  const look = async () => {
    const shown = document.hidden || document.querySelector("dialog[open]") ? [] : shownRows();
    if (shown.length > 0) {
      try {
        await ack(shown.map(({ entry }) => entry.id));
        for (const row of shown) row.setUnread(false);
      } catch {
        // They stay unread, and are tried again. The refresh reports the cause, and drops any that were pruned.
      }
      for (const row of shown) sightings.delete(row);
      marked();
    }
    setTimeout(look, lookMs);
  };
  look();
}
