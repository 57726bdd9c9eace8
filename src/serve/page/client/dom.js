/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Makes an element. Strings become text nodes, which is the only way that anyone's words get into the page.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | false | undefined>} attributes
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "string") element.setAttribute(name, value);
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {Kind} */ (element);
}

/**
 * Gives `parent` these children, touching only those that differ, so that a redraw takes neither focus nor a click.
 * @param {Element} parent
 * @param {(Element | false | undefined)[]} wanted
 */
export function redraw(parent, wanted) {
  const focused = parent.contains(document.activeElement) ? document.activeElement?.getAttribute("href") : null;
  const children = wanted.filter((child) => child instanceof Element);
  for (const [index, child] of children.entries()) {
    const old = parent.children[index];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  }
  while (parent.children.length > children.length) parent.lastElementChild?.remove();
  if (!focused || (parent.contains(document.activeElement) && document.activeElement?.getAttribute("href") === focused))
    return;
  [...parent.querySelectorAll("a")]
    .find((link) => link.getAttribute("href") === focused)
    ?.focus({ preventScroll: true });
}

/**
 * Shows `text` in an element, or hides it when there is none.
 * @param {HTMLElement} element
 * @param {string | false | undefined} text
 */
export function say(element, text) {
  element.hidden = !text;
  // Setting it again would make a screen reader repeat it.
  if (element.textContent !== (text || "")) element.textContent = text || "";
}
