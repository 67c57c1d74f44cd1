// @ts-check
// Finds elements by where they are drawn. Runs in the isolated world.

import { ancestry, childrenOf } from "../../../cdp/src/injected/dom.js";

const MAX_IN_REGION = 12;
const MAX_VISITED = 20_000;

/** @typedef {{ x: number, y: number, width: number, height: number }} Rect */

/**
 * @param {Element} element
 * @returns {Element | null}
 */
function parentOf(element) {
  const [, ...above] = ancestry(element);
  return above.find((parent) => getComputedStyle(parent).display !== "contents") ?? null;
}

/**
 * The children that take room. One without a box of its own stands for its children.
 * @param {Element} element
 * @returns {Element[]}
 */
function shownChildren(element) {
  if (element instanceof SVGSVGElement) return [];
  const children = [...childrenOf(element)].filter((node) => node instanceof Element);
  return children.flatMap((child) => {
    if (child.getClientRects().length > 0) return [child];
    return getComputedStyle(child).display === "contents" ? shownChildren(child) : [];
  });
}

/**
 * @this {Element}
 * @param {number} x
 * @param {number} y
 * @returns {Element | null}
 */
export function elementAt(x, y) {
  let found = seenAt(x, y);
  while (found?.shadowRoot) {
    const inner = found.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === found) break;
    found = inner;
  }
  // Whoever points at an icon means the icon, not one of its strokes.
  return found instanceof SVGElement ? (found.ownerSVGElement ?? found) : found;
}

/**
 * The element on top, unless it draws nothing there and a text shows through it.
 * @param {number} x
 * @param {number} y
 */
function seenAt(x, y) {
  const layers = document.elementsFromPoint(x, y);
  const seen = layers.find((layer) => hasTextAt(layer, x, y) || !isTransparent(layer));
  return seen && hasTextAt(seen, x, y) ? seen : (layers[0] ?? null);
}

/** @param {Element} element */
function isTransparent(element) {
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  const isBox = element.matches("div, span, a, ul, ol, li, nav, header, footer, section");
  const hasFill = backgroundColor !== "rgba(0, 0, 0, 0)" || backgroundImage !== "none";
  return isBox && !hasFill && !element.shadowRoot;
}

/**
 * @param {Element} element
 * @param {number} x
 * @param {number} y
 */
function hasTextAt(element, x, y) {
  const texts = [...element.childNodes].filter((node) => node instanceof Text && node.data.trim());
  return texts.some((text) => {
    const range = new Range();
    range.selectNodeContents(text);
    const point = { x, y, width: 1, height: 1 };
    return [...range.getClientRects()].some((line) => share(line, point) > 0);
  });
}

/**
 * @this {Element}
 * @returns {Element | null}
 */
export function parent() {
  return this === document.body ? null : parentOf(this);
}

/**
 * @this {Element}
 * @returns {Element | null}
 */
export function firstChild() {
  return shownChildren(this)[0] ?? null;
}

/**
 * @this {Element}
 * @param {number} step
 * @returns {Element | null}
 */
export function sibling(step) {
  const above = parentOf(this);
  const siblings = above ? shownChildren(above) : [];
  const index = siblings.indexOf(this);
  return index < 0 ? null : (siblings[index + step] ?? null);
}

/**
 * @param {Rect} outer
 * @param {Rect} inner
 * @returns {number} The share of `inner` that lies in `outer`.
 */
function share(outer, inner) {
  const right = Math.min(outer.x + outer.width, inner.x + inner.width);
  const bottom = Math.min(outer.y + outer.height, inner.y + inner.height);
  const width = Math.max(0, right - Math.max(outer.x, inner.x));
  const height = Math.max(0, bottom - Math.max(outer.y, inner.y));
  return (width * height) / (inner.width * inner.height || 1);
}

/**
 * The smallest element, from this one up, that holds nearly all of a region.
 * @this {Element}
 * @param {Rect} region
 * @returns {Element}
 */
export function around(region) {
  const holdsIt = share(this.getBoundingClientRect(), region) > 0.95;
  const above = parent.call(this);
  return holdsIt || !above ? this : around.call(above, region);
}

/**
 * @param {Element} element
 * @returns {DOMRect} A line of text is often far narrower than its block.
 */
function inkOf(element) {
  const hasOwnText = [...element.childNodes].some(
    (node) => node instanceof Text && node.data.trim() !== "",
  );
  if (!hasOwnText) return element.getBoundingClientRect();
  const contents = document.createRange();
  contents.selectNodeContents(element);
  return contents.getBoundingClientRect();
}

/**
 * The outermost elements under this one that lie mostly in a region.
 * @this {Element}
 * @param {Rect} region
 * @returns {Element[]}
 */
export function inside(region) {
  /** @type {Element[]} */
  const found = [];
  const waiting = shownChildren(this).reverse();
  for (let visited = 0; visited < MAX_VISITED && found.length < MAX_IN_REGION; visited++) {
    const element = waiting.pop();
    if (!element) break;
    if (share(region, inkOf(element)) > 0.8) found.push(element);
    else for (const child of shownChildren(element).reverse()) waiting.push(child);
  }
  return found;
}
