/** The browser's storage, which is per origin and so per port. Where it is full or forbidden, memory stands in. */

/** @type {Map<string, string | undefined>} */
const unsaved = new Map();

/** @param {string} key */
export function recall(key) {
  try {
    return unsaved.has(key) ? unsaved.get(key) : (localStorage.getItem(`belay:${key}`) ?? undefined);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} key
 * @param {string | undefined} value Undefined forgets it.
 */
export function remember(key, value) {
  try {
    if (value === undefined) localStorage.removeItem(`belay:${key}`);
    else localStorage.setItem(`belay:${key}`, value);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}
