// @ts-check
// What a page shows, in a form that two replays of one flow can be compared by.

import {
  boundsOf,
  childrenOf,
  isNeverDrawn,
  rootsUnder,
  shorten,
  squeeze,
} from "../../../../cdp/src/injected/dom.js";
import { isPassword } from "../../../../cdp/src/injected/passwords.js";
import { narrowed, ofKind, pageHealth } from "./expect.js";
import { storedEntries } from "./record.js";

/**
 * @typedef {object} LookedNode
 * @property {number | null} parent
 * @property {string} tag
 * @property {string} id
 * @property {string[]} classes
 * @property {string} text Its own text, without that of its children.
 * @property {boolean} isItem It shows something by itself, and is no mere container.
 * @property {Record<string, string>} attributes
 * @property {number} style An index into the look's styles.
 * @property {boolean} isTarget
 */

const MAX_LOOKED_NODES = 5000;
const MAX_LOOKED_TEXT = 1000;
const LOOKED_LEAVES = "input, select, textarea, img, svg, canvas, video, iframe, progress, hr";
const DEV_TOOLS = "nextjs-portal, astro-dev-toolbar, vite-error-overlay, #djDebug, #flDebug";
const LOOKED_ATTRIBUTES = "href target placeholder alt title aria-label type name".split(" ");
const LOOKED_FLAGS = "checked disabled required readOnly".split(" ");
const TEXT_STYLES = `color font-size font-weight font-style font-family text-transform
  text-decoration-line text-align letter-spacing white-space`.split(/\s+/);
const BOX_STYLES = `background-color background-image opacity box-shadow border-radius display
  position float padding margin width height max-width`.split(/\s+/);
const LAYOUT_STYLES =
  "flex-direction flex-wrap justify-content align-items gap grid-template-columns".split(" ");

/** @type {Element[]} */
let lookedElements = [];

/** The storage that a replay of this page has to start with. */
export function storageNow() {
  return { local: storedEntries(), session: Object.entries(sessionStorage) };
}

/** @param {Parameters<typeof ofKind>[0][]} targets The elements that the user pointed at. */
export function lookAtPage(targets) {
  endAnimations();
  const targeted = new Set(targets.flatMap(targetedBy));
  /** @type {LookedNode[]} */
  const nodes = [];
  /** @type {Map<string, number>} */
  const styles = new Map();
  lookedElements = [];

  /** @type {(element: Element, parent: number | null) => void} */
  const visit = (element, parent) => {
    if (nodes.length === MAX_LOOKED_NODES || isNeverDrawn(element)) return;
    const computed = getComputedStyle(element);
    if (computed.display === "none" || element.matches(DEV_TOOLS)) return;
    const isLeaf = element.matches(LOOKED_LEAVES);
    const children = isLeaf ? [] : [...childrenOf(element)];
    const inner = children.filter((child) => child instanceof Element);
    const own = children.map((child) => (child instanceof Text ? child.data : " ")).join("");
    const text = shorten(squeeze(own), MAX_LOOKED_TEXT);
    const isDrawn = inner.length === 0 && drawsItself(element, computed);
    const isItem = (isLeaf || text !== "" || isDrawn) && takesRoom(element, computed);
    const style = JSON.stringify(lookedStyleOf(element, computed, isItem));
    if (!styles.has(style)) styles.set(style, styles.size);
    const index = nodes.length;
    lookedElements.push(element);
    nodes.push({
      parent,
      tag: element.localName,
      id: element.getAttribute("id") ?? "",
      classes: [...element.classList],
      text: isItem ? text : "",
      isItem,
      attributes: lookedAttributesOf(element),
      style: styles.get(style) ?? 0,
      isTarget: targeted.has(element),
    });
    for (const child of inner) visit(child, index);
  };
  visit(document.documentElement, null);

  const { scrollWidth, clientWidth } = document.documentElement;
  return {
    address: location.href.slice(location.origin.length),
    title: document.title,
    overlay: pageHealth().overlay,
    overflows: scrollWidth > clientWidth + 1,
    isCut: nodes.length === MAX_LOOKED_NODES,
    nodes,
    styles: [...styles.keys()].map((style) => /** @type {unknown} */ (JSON.parse(style))),
  };
}

/**
 * Scrolls to a node of the last look, and gives its place.
 * @param {number} index
 */
export function showLookedNode(index) {
  const element = lookedElements[index];
  if (!element?.isConnected) return null;
  const { top, bottom } = element.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) {
    const block = bottom - top > innerHeight ? "nearest" : "center";
    element.scrollIntoView({ block, behavior: "instant" });
  }
  return boundsOf(element);
}

/** @param {Parameters<typeof ofKind>[0]} target */
function targetedBy(target) {
  try {
    return narrowed(ofKind(target), target);
  } catch {
    // A proof's selector may be none.
    return [];
  }
}

function endAnimations() {
  for (const animation of [...rootsUnder(document)].flatMap((root) => root.getAnimations())) {
    const isEndless = animation.effect?.getComputedTiming().endTime === Infinity;
    if (isEndless) animation.cancel();
    else if (animation.playbackRate !== 0) animation.finish();
  }
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} computed
 */
function takesRoom(element, computed) {
  if (computed.visibility !== "visible") return false;
  if (computed.display === "contents") return true;
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 0;
}

/**
 * Whether an empty element still shows, as an icon or a bar does.
 * @param {Element} element
 * @param {CSSStyleDeclaration} computed
 */
function drawsItself(element, computed) {
  return (
    element.matches("button, a[href]") ||
    computed.backgroundImage !== "none" ||
    computed.backgroundColor !== "rgba(0, 0, 0, 0)" ||
    generatedContentOf(element) !== ""
  );
}

/** @param {Element} element */
function generatedContentOf(element) {
  const contents = ["::before", "::after"].map((part) => getComputedStyle(element, part).content);
  return contents.filter((content) => !["none", "normal", '""', '" "'].includes(content)).join(" ");
}

/**
 * The style map keeps `auto` and percentages, so a box that only makes room has not changed.
 * @param {Element} element
 * @param {CSSStyleDeclaration} computed
 * @param {boolean} isItem
 */
function lookedStyleOf(element, computed, isItem) {
  const map = element.computedStyleMap();
  const laysOut = /flex|grid/.test(computed.display);
  const names = [...(isItem ? TEXT_STYLES : []), ...BOX_STYLES, ...(laysOut ? LAYOUT_STYLES : [])];
  /** @type {Record<string, string>} */
  const style = {};
  for (const name of names) {
    const value = map.get(name)?.toString() ?? "";
    style[name] = shorten(value.replaceAll(location.origin, ""), 200);
  }
  const sides = ["top", "right", "bottom", "left"].map((side) => {
    const isDrawn = computed.getPropertyValue(`border-${side}-width`) !== "0px";
    return isDrawn ? computed.getPropertyValue(`border-${side}`) : "none";
  });
  style.border = new Set(sides).size === 1 ? (sides[0] ?? "") : sides.join(", ");
  if (isItem) style.content = generatedContentOf(element);
  return style;
}

/** @param {Element} element */
function lookedAttributesOf(element) {
  /** @type {Record<string, string>} */
  const found = {};
  /** @type {(name: string, value: string | null) => void} */
  const note = (name, value) => {
    if (value) found[name] = shorten(value.replaceAll(location.origin, ""), MAX_LOOKED_TEXT);
  };
  for (const name of LOOKED_ATTRIBUTES) note(name, element.getAttribute(name));
  for (const name of LOOKED_FLAGS) {
    if (Reflect.get(element, name) === true) note(name.toLowerCase(), "yes");
  }
  // The same address and the same kind of field can be written in several ways.
  if (element instanceof HTMLAnchorElement) note("href", element.href);
  if (element instanceof HTMLImageElement) note("src", element.src.replace(/\?(v|t)=\w+$/, ""));
  if (element instanceof HTMLFormElement) {
    const action = URL.parse(element.getAttribute("action") ?? "", document.baseURI)?.href;
    note("action", `${(element.getAttribute("method") ?? "get").toUpperCase()} ${action}`);
  }
  if (element instanceof HTMLButtonElement) delete found.type;
  if (element instanceof HTMLSelectElement) {
    note("options", [...element.options].map((option) => option.label).join(", "));
    note("value", element.selectedOptions[0]?.label ?? null);
  }
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    note("type", element.type);
    const isChoice = ["checkbox", "radio"].includes(element.type);
    if (!isChoice && !isPassword(element)) note("value", element.value);
  }
  return found;
}
