// @ts-check
// The page as it is drawn: shadow roots and slots flattened, hidden parts left out.

import { shadowOf } from "./shadows.js";

const NEVER_DRAWN = new Set(["script", "style", "noscript", "template", "head", "datalist"]);

/**
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
export function childrenOf(element) {
  const shadow = shadowOf(element);
  if (shadow) return shadow.childNodes;
  if (element instanceof HTMLSlotElement && element.assignedNodes().length > 0) {
    return element.assignedNodes();
  }
  if (element instanceof HTMLDetailsElement && !element.open) {
    return element.querySelectorAll(":scope > summary");
  }
  return childNodesOf(element);
}

/**
 * A `NodeList` is slower to make and to go through.
 * @param {Element} element
 */
function childNodesOf(element) {
  const nodes = [];
  for (let node = element.firstChild; node; node = node.nextSibling) nodes.push(node);
  return nodes;
}

/**
 * The element and all that lie around it, innermost first.
 * @param {Element} element
 * @returns {Generator<Element>}
 */
export function* ancestry(element) {
  /** @type {Element | null} */
  let current = element;
  while (current) {
    yield current;
    /** @type {ParentNode | null} */
    const parent = current.assignedSlot ?? current.parentNode;
    if (parent instanceof ShadowRoot) current = parent.host;
    else current = parent instanceof Element ? parent : null;
  }
}

/**
 * @param {Element} outer
 * @param {Element} inner
 */
export function holds(outer, inner) {
  return [...ancestry(inner)].includes(outer);
}

/**
 * @param {Document | ShadowRoot} root
 * @returns {Generator<Document | ShadowRoot>}
 */
export function* rootsUnder(root) {
  yield root;
  // A walker is several times as fast as a `NodeList`.
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const shadow = shadowOf(/** @type {Element} */ (node));
    if (shadow) yield* rootsUnder(shadow);
  }
}

/** @param {Element} element */
export function isNeverDrawn(element) {
  return NEVER_DRAWN.has(element.localName);
}

/** @param {Element} element */
export function isVisible(element) {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0;
}

/** @param {Element} element */
export function isDisabled(element) {
  return element.matches(":disabled") || element.closest("[aria-disabled=true]") !== null;
}

/**
 * @param {Element} element
 * @returns {HTMLLabelElement[]}
 */
export function labelsOf(element) {
  return "labels" in element && element.labels instanceof NodeList
    ? [.../** @type {NodeListOf<HTMLLabelElement>} */ (element.labels)]
    : [];
}

/** @param {string} text */
export function squeeze(text) {
  return text.replace(/\s+/g, " ").trim();
}

/**
 * @param {string} text
 * @param {number} length
 */
export function shorten(text, length) {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/**
 * The text that an element shows. It stops soon after `enough` characters.
 * @param {Element} element
 * @param {number} enough
 * @param {boolean} [asSpoken] Leaves out what is hidden from assistive software.
 */
export function textOf(element, enough, asSpoken = false) {
  let text = "";
  /** @param {Element} parent */
  const collect = (parent) => {
    for (const child of childrenOf(parent)) {
      if (text.length > enough * 2) return;
      if (child instanceof Text) text += child.data.replace(/\s+/g, " ");
      else if (child instanceof Element) add(child);
    }
  };
  /** @param {Element} child */
  const add = (child) => {
    if (isNeverDrawn(child) || child.matches("select, textarea")) return;
    if (asSpoken && child.ariaHidden === "true") return;
    const { display, visibility } = getComputedStyle(child);
    const isSvgTitle = child instanceof SVGTitleElement;
    if ((display === "none" && !isSvgTitle) || visibility === "hidden") return;
    const label = child.getAttribute("aria-label") ?? child.getAttribute("alt");
    const gap = display === "inline" && label === null && child.localName !== "br" ? "" : " ";
    text += gap;
    if (label === null) collect(child);
    else text += label;
    text += gap;
  };
  collect(element);
  return squeeze(text);
}

/**
 * An element's start tag, such as `<div id="wall" class="dim">`.
 * @param {Element} element
 */
export function tagOf(element) {
  const attributes = ["id", "class"]
    .filter((name) => element.getAttribute(name))
    .map((name) => ` ${name}="${shorten(element.getAttribute(name) ?? "", 60)}"`);
  return `<${element.localName}${attributes.join("")}>`;
}

/** Resolves once the page has drawn, or soon after in a page that is not being drawn. */
export function nextFrame() {
  // A sandboxed frame runs no callbacks, and does not change either.
  if (matchMedia("(scripting: none)").matches) return Promise.resolve();
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 100);
  });
}

/** @param {Element} element */
export function boundsOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

/**
 * Where a frame's content begins, and how much a transform has scaled it.
 * @param {HTMLElement} frame
 */
export function contentCorner(frame) {
  const bounds = boundsOf(frame);
  const style = getComputedStyle(frame);
  const scale = bounds.width / frame.offsetWidth || 1;
  const x = bounds.x + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale;
  const y = bounds.y + (frame.clientTop + parseFloat(style.paddingTop)) * scale;
  return { x, y, scale };
}
