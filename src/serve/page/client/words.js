const clockFormat = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const dayFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const momentFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

/** @param {string} at */
export const clock = (at) => clockFormat.format(new Date(at));

/** @param {string} at */
export const day = (at) => dayFormat.format(new Date(at));

/** @param {string} at */
export const moment = (at) => momentFormat.format(new Date(at));

/**
 * How long ago, by the hub's clock. Coarse, so that nothing on the page ticks.
 * @param {string | null | undefined} at
 * @param {string} now
 */
export function age(at, now) {
  if (!at) return "";
  const minutes = Math.floor((Date.parse(now) - Date.parse(at)) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / (24 * 60))}d`;
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1024) return `${bytes} bytes`;
  return bytes < 1000 * 1024 ? `${Math.round(bytes / 1024)} KiB` : `${(bytes / 1024 / 1024).toFixed(1)} MiB`;
}

/**
 * @param {string | undefined} a
 * @param {string | undefined} b
 */
export function sameName(a, b) {
  return a !== undefined && a.toLowerCase() === b?.toLowerCase();
}

/** Matches the `.hue-N` classes. */
const hues = 8;

/**
 * A class that gives a name the same colour every time.
 * @param {string} name
 */
export function hueOf(name) {
  return `hue-${[...name].reduce((sum, letter) => (sum * 33 + letter.charCodeAt(0)) % 65_521, 0) % hues}`;
}
