// @ts-check
// Closed shadow roots. No script can see into one, so likely hosts are handed to the debugger,
// which hands their roots back.

const MAX_POSSIBLE_HOSTS = 500;

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakSet<Element>} */
const examined = new WeakSet();
/** @type {Element[]} */
const possibleHosts = [];

/** @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

/**
 * Notes a custom element, or an empty one that takes room all the same.
 * @param {Element} element
 */
export function notePossibleHost(element) {
  if (possibleHosts.length >= MAX_POSSIBLE_HOSTS || examined.has(element) || element.shadowRoot)
    return;
  const isLikely = element.localName.includes("-")
    ? element.matches(":defined")
    : element.matches(":is(div, span, section):empty") &&
      element.getBoundingClientRect().height > 0;
  if (!isLikely) return;
  examined.add(element);
  possibleHosts.push(element);
}

export function hasPossibleHosts() {
  return possibleHosts.length > 0;
}

export function takePossibleHosts() {
  return possibleHosts.splice(0);
}

/** @param {ShadowRoot} root */
export function adoptRoot(root) {
  closedRoots.set(root.host, root);
}
