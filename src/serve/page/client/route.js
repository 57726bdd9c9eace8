/**
 * What is open, kept in the address: `#/to/NAME`, with `/PLACE` to open at one message; `#/thread/ID`; `#/search/WORDS`.
 * @typedef {{ name?: string, thread?: string, search?: string, at?: number }} Route
 */

/** @param {Route} route */
export function hrefOf({ name, thread, search, at }) {
  if (thread) return `#/thread/${encodeURIComponent(thread)}`;
  if (search) return `#/search/${encodeURIComponent(search)}`;
  return name ? `#/to/${encodeURIComponent(name)}${at ? `/${at}` : ""}` : "#/";
}

/** @returns {Route | undefined} */
export function currentRoute() {
  const [, kind, value, place] = location.hash.split("/");
  try {
    const text = decodeURIComponent(value ?? "");
    if (!text) return undefined;
    if (kind === "to") return { name: text, at: /^[1-9]\d{0,14}$/.test(place ?? "") ? Number(place) : undefined };
    if (kind === "thread") return { thread: text };
    return kind === "search" ? { search: text } : undefined;
  } catch {
    return undefined;
  }
}

/** @param {Route} route */
export function go(route) {
  location.hash = hrefOf(route);
}
