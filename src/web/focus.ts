/** When the item that has the focus goes, the one that takes its place gets it, and never one of its buttons. */
export function keepFocusNear(root: HTMLElement): void {
  let last: { element: Element; item: Element | null; list: Element | null; index: number } | undefined;
  const itemsOf = (list: Element | null) => [...(list?.querySelectorAll<HTMLElement>("[data-item]") ?? [])];
  const note = (element: Element) => {
    const [item, list] = [element.closest<HTMLElement>("[data-item]"), element.closest("[data-list]")];
    last = { element, item, list, index: item ? itemsOf(list).indexOf(item) : 0 };
  };
  root.addEventListener("focusin", ({ target }) => note(target as Element));
  new MutationObserver(() => {
    if (!last) return;
    const { element, item, list, index } = last;
    if (element.isConnected) return note(element);
    last = undefined;
    if (document.activeElement !== document.body) return;
    const items = list?.isConnected ? itemsOf(list) : [];
    const near = items.find((it) => it === item) ?? items[index] ?? items.at(-1) ?? root.querySelector("main");
    near?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}
