// @ts-check
// The elements that listen for the mouse. The search for them is in `listener-search.js`.

import { ancestry } from "../../../../cdp/src/injected/dom.js";

/** @type {WeakSet<Element>} */
const listening = new WeakSet();
/** @type {WeakSet<Element>} */
const aroundListening = new WeakSet();

export function watchListeners() {
  addEventListener("porthole-listens", noteListener, true);
}

/** @param {Event} event */
function noteListener(event) {
  const [element] = event.composedPath();
  if (!(element instanceof Element) || listening.has(element)) return;
  listening.add(element);
  for (const outer of [...ancestry(element)].slice(1)) aroundListening.add(outer);
}

/** @param {Element} element */
export function listensForMouse(element) {
  return listening.has(element);
}

/** @param {Element} element */
export function holdsListener(element) {
  return aroundListening.has(element);
}
