// @ts-check
// Runs in the page's own world, since only there does the console's `getEventListeners` see its
// listeners. Each element that listens for the mouse is sent an event, which `listeners.js` hears.

/**
 * @param {Document} page
 * @param {(element: Element) => Record<string, unknown>} listenersOf
 */
export function announceListeners(page, listenersOf) {
  const MOUSE_EVENTS = /^(click|dblclick|contextmenu|mousedown|mouseup|pointerdown)$/;
  // An element that listens for more kinds of event is a framework's root.
  const MAX_KINDS = 30;
  const MAX_ELEMENTS = 10_000;
  const NEEDS_NO_SEARCH = "html, body, a[href], button, input, select, option, textarea";

  /** @type {(Document | ShadowRoot)[]} */
  const roots = [page];
  let searched = 0;
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      searched += 1;
      if (searched > MAX_ELEMENTS) return;
      const inner =
        element.shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument;
      if (inner) roots.push(inner);
      if (element.matches(NEEDS_NO_SEARCH)) continue;
      const kinds = Object.keys(listenersOf(element));
      if (kinds.length <= MAX_KINDS && kinds.some((kind) => MOUSE_EVENTS.test(kind))) {
        element.dispatchEvent(new Event("porthole-listens", { composed: true }));
      }
    }
  }
}
