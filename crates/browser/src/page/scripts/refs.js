// @ts-check
// How the agent names an element: by a ref from a snapshot, or by a selector.

import { isVisible, rootsUnder, squeeze } from "../../../../cdp/src/injected/dom.js";
import { shadowOf } from "../../../../cdp/src/injected/shadows.js";
import { firstInReach } from "./modals.js";

const CAPTIONED = "input:is([type=submit], [type=button], [type=reset])";

/** @type {WeakMap<Element, string>} */
const refByElement = new WeakMap();
/** @type {Map<string, WeakRef<Element>>} */
const elementByRef = new Map();

/**
 * @param {Element} element
 * @param {{ last: number }} counter Shared by all documents, so that no ref is used twice.
 */
export function refFor(element, counter) {
  let ref = refByElement.get(element);
  if (ref === undefined) {
    counter.last += 1;
    ref = `e${counter.last}`;
    refByElement.set(element, ref);
    elementByRef.set(ref, new WeakRef(element));
  }
  return ref;
}

/** @param {string} ref */
export function byRef(ref) {
  const element = elementByRef.get(ref)?.deref();
  return element?.isConnected ? element : null;
}

/**
 * The first visible match that no modal covers, or else the first. It looks into shadow roots too.
 * @param {string} selector CSS, or `text=Words`.
 * @param {Element} [host] Look only in this element's shadow root.
 */
export function bySelector(selector, host) {
  const start = host ? shadowOf(host) : document;
  if (!start) return null;
  const matches = [...rootsUnder(start)].flatMap((root) => matchesIn(root, selector));
  return firstInReach(matches.filter(isVisible)) ?? matches[0] ?? null;
}

/**
 * @param {Document | ShadowRoot} root
 * @param {string} selector
 */
function matchesIn(root, selector) {
  if (!selector.startsWith("text=")) return [...root.querySelectorAll(selector)];
  const words = squeeze(selector.slice("text=".length).replace(/^(["'])(.*)\1$/, "$2"));
  const textIn = (/** @type {Element} */ element) =>
    squeeze(
      element.matches(CAPTIONED) ? (element.getAttribute("value") ?? "") : element.textContent,
    );
  const hasWords = (/** @type {Element} */ element) => textIn(element).includes(words);
  const innermost = [...root.querySelectorAll("*")].filter(
    (element) => hasWords(element) && ![...element.children].some(hasWords),
  );
  return innermost.sort((one, other) => textIn(one).length - textIn(other).length);
}

/**
 * Whether the document shows these words, in any letter case.
 * @param {string} words
 */
export function showsText(words) {
  const parts = [...rootsUnder(document)].flatMap((root) => [...root.children]);
  const drawn = parts.map((part) =>
    part instanceof HTMLElement && part.checkVisibility() ? part : null,
  );
  const text = drawn.map((part) => part?.innerText ?? "").join(" ");
  return squeeze(text).toLowerCase().includes(squeeze(words).toLowerCase());
}
