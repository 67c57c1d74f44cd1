// @ts-check
// The places in the viewport that a picture must not show.

import { boundsOf, childrenOf, isNeverDrawn } from "../../../../cdp/src/injected/dom.js";
import { revealedFields } from "../../../../cdp/src/injected/passwords.js";

/** What the last list of texts was read from. @type {(Text | Element)[]} */
let textSources = [];

/** The texts near the viewport, in the order in which they are drawn. */
export function textsInView() {
  /** @type {string[]} */
  const texts = [];
  textSources = [];
  const range = new Range();
  /** @type {Node[]} */
  const pending = document.documentElement ? [document.documentElement] : [];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node instanceof Element && isNeverDrawn(node)) continue;
    if (!(node instanceof Element || node instanceof Text)) continue;
    const text = node instanceof Text ? node.data : shownInField(node);
    if (text) {
      range.selectNode(node);
      if (!isNearView(range.getBoundingClientRect())) continue;
      texts.push(text);
      textSources.push(node);
    } else if (node instanceof Element) {
      for (const child of [...childrenOf(node)].reverse()) pending.push(child);
    }
  }
  return texts;
}

/** @param {Element} element */
function shownInField(element) {
  if (element instanceof HTMLSelectElement) {
    return [...element.options].map((option) => option.label).join(" ");
  }
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return "";
  return element.type === "password" ? "" : element.value || element.placeholder;
}

/**
 * A secret can begin just outside the viewport.
 * @param {DOMRect} box
 */
function isNearView(box) {
  return box.height > 0 && box.bottom > -innerHeight && box.top < 2 * innerHeight;
}

/** @param {[number, number, number][]} parts Each is a text's index, a start and an end. */
export function rectsToRedact(parts) {
  const places = parts.flatMap(([index, start, end]) => {
    const source = textSources[index];
    if (!(source instanceof Text)) return source ? [boundsOf(source)] : [];
    const range = new Range();
    range.setStart(source, Math.min(start, source.length));
    range.setEnd(source, Math.min(end, source.length));
    return [...range.getClientRects()].map(({ x, y, width, height }) => ({ x, y, width, height }));
  });
  return [...places, ...revealedFields().map(boundsOf)];
}

/** What a picture of the whole tab shows. A phone may have zoomed in on a wider page. */
export function viewBounds() {
  const view = visualViewport;
  if (!view || view.scale === 1) return { x: 0, y: 0, width: innerWidth, height: innerHeight };
  return { x: view.offsetLeft, y: view.offsetTop, width: view.width, height: view.height };
}
