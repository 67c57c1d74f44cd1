// @ts-check
// Describes an element and what is around it, for the search in the sources. Runs in the isolated
// world. The types mirror search/live.rs.

const MAX_LEVELS = 14;
const MAX_CHILDREN = 6;
const MAX_TEXT = 1200;
const MAX_ATTRIBUTES = 30;
const MAX_PAGE_TEXT = 20000;
const MAX_TEXT_NODES = 3000;
const MAX_COMMENT_STEPS = 300;

/**
 * @typedef {object} Shape
 * @property {string} tag
 * @property {[string, string][]} attributes
 * @property {string} ownText
 * @property {string} text
 * @property {boolean} isCut
 * @property {number} childCount
 */

/**
 * @param {string} text
 * @param {number} length
 * @returns {string} A cut must not leave half of a surrogate pair, which JSON cannot carry.
 */
function cut(text, length) {
  return text.slice(0, length).replace(/\p{Surrogate}/gu, "");
}

/**
 * @param {Element} element
 * @returns {Shape}
 */
function shapeOf(element) {
  const isButton = element.matches("input:is([type=submit], [type=button], [type=reset])");
  const hidesValue = element.matches("input:not([type=checkbox], [type=radio])") && !isButton;
  const attributes = [...element.attributes]
    .filter(({ name }) => name !== "value" || !hidesValue)
    .slice(0, MAX_ATTRIBUTES);
  const caption = isButton ? (element.getAttribute("value") ?? "") : "";
  let ownText = caption;
  for (let node = element.firstChild; node; node = node.nextSibling) {
    if (node instanceof Text) ownText += node.data;
  }
  const text = (caption || (element.textContent ?? "")).slice(0, 8 * MAX_TEXT);
  const squeezed = text.replace(/\s+/g, " ");
  return {
    tag: element.localName,
    attributes: attributes.map(({ name, value }) => [name.toLowerCase(), cut(value, MAX_TEXT)]),
    ownText: cut(ownText.replace(/\s+/g, " "), MAX_TEXT),
    text: cut(squeezed, MAX_TEXT),
    isCut: squeezed.length > MAX_TEXT || text.length === 8 * MAX_TEXT,
    childCount: element.childElementCount,
  };
}

/**
 * @param {Element} element
 * @returns {Element | null} The element that it is written in, which for a slot's content is the host.
 */
function parentOf({ parentNode, parentElement }) {
  return parentNode instanceof ShadowRoot ? parentNode.host : parentElement;
}

/** @param {Element} element */
function levelOf(element) {
  const siblings = element.parentNode?.children ?? [];
  const neighbours = [element.previousElementSibling, element.nextElementSibling];
  return {
    shape: shapeOf(element),
    neighbours: neighbours.map((neighbour) => neighbour && shapeOf(neighbour)),
    rank: Array.prototype.indexOf.call(siblings, element),
    siblingCount: siblings.length,
  };
}

/** @returns {{ pageText: string, isPageCut: boolean }} */
function pageText() {
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  let text = "";
  for (let count = 0; walker.nextNode(); count++) {
    if (count === MAX_TEXT_NODES || text.length > MAX_PAGE_TEXT) {
      return { pageText: cut(text, MAX_PAGE_TEXT), isPageCut: true };
    }
    const { parentElement, nodeValue } = walker.currentNode;
    const isCode = ["script", "style"].includes(parentElement?.localName ?? "");
    if (!isCode) text += nodeValue?.trim() ?? "";
  }
  return { pageText: cut(text, 2 * MAX_PAGE_TEXT), isPageCut: false };
}

/**
 * Rails, Phoenix and others can put a template's path into comments around its output.
 * @param {Element} element
 * @returns {string | undefined} The path in the innermost comment that is still open.
 */
function annotatedFile(element) {
  let closed = 0;
  /** @type {Node | null} */
  let node = element;
  for (let steps = 0; node && steps < MAX_COMMENT_STEPS; steps++) {
    const comment = node instanceof Comment ? node.data.trim() : "";
    const path = /^(?:BEGIN|<[\w.]+>) .*?([\w./-]+\.\w+)/.exec(comment)?.[1];
    if (/^(END |<\/[\w.]+>)/.test(comment)) closed++;
    else if (path && closed-- === 0) return path;
    node = node.previousSibling ?? node.parentNode;
  }
  return undefined;
}

/**
 * @param {Element | null} element
 * @param {number} count
 * @returns {Element[]} The element and its nearest ancestors.
 */
function lineage(element, count) {
  return element && count > 0 ? [element, ...lineage(parentOf(element), count - 1)] : [];
}

/** @this {Element} */
export function surroundings() {
  /** @type {Element[]} */
  const children = Array.prototype.slice.call(this.children, 0, MAX_CHILDREN);
  return {
    levels: lineage(this, MAX_LEVELS).map(levelOf),
    children: children.map(shapeOf),
    annotatedFile: annotatedFile(this),
    language: document.documentElement.lang,
    ...pageText(),
  };
}
