// @ts-check
// Shows the user's adjustments without adding, moving or removing a node, so that a framework finds
// the page as it left it. Styles come from an adopted sheet, and a text changes in its own node.

import { boundsOf, isNeverDrawn, isVisible, squeeze } from "../../../../cdp/src/injected/dom.js";
import { isField } from "../../../../cdp/src/injected/roles.js";

/** @typedef {{ id: string, oldText: string | null, text: string | null, style: Record<string, string> }} Edit */
/** @typedef {{ node: Node, original: string, written: string }} Rewrite */

/** A window that has closed renews no preview. */
const PREVIEW_LEASE_MS = 6000;
/** A framework that hydrates a page reports a text that differs from the server's as an error. */
const HYDRATION_QUIET_MS = 1000;
const MAX_EDITABLE_LENGTH = 2000;
const MAX_EDITABLE_NODES = 20;

/** @type {Map<Element, Edit>} */
let stagedEdits = new Map();
/** @type {Map<Element, { text: string, original: string, rewrites: Rewrite[] }>} */
const previewedTexts = new Map();
/** @type {Map<Document | ShadowRoot, { sheet: CSSStyleSheet, css: string }>} */
const previewSheets = new Map();
/** @type {Element[]} */
let previewedElements = [];
/** @type {ReturnType<typeof setTimeout> | undefined} */
let previewLease;
let isHydrated = false;

/**
 * The nodes that hold an element's text. None where the text is in several blocks.
 * @param {Element} element
 * @returns {Node[]}
 */
function editableNodesOf(element) {
  if (element.matches("input:is([type=submit], [type=button], [type=reset])")) {
    const caption = element.getAttributeNode("value");
    return caption ? [caption] : [];
  }
  if (isField(element) || (element.textContent ?? "").length > MAX_EDITABLE_LENGTH) return [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const holders = new Set(nodes.filter((it) => it.nodeValue?.trim()).map((it) => it.parentElement));
  const blocks = new Set();
  for (let holder of holders) {
    if (!holder || isNeverDrawn(holder) || !holder.checkVisibility()) return [];
    while (holder && holder !== element && getComputedStyle(holder).display === "inline") {
      holder = holder.parentElement;
    }
    blocks.add(holder);
  }
  return blocks.size === 1 && nodes.length <= MAX_EDITABLE_NODES ? nodes : [];
}

/** @param {Element} element */
export function editableTextOf(element) {
  const texts = editableNodesOf(element).map((node) => node.nodeValue);
  return squeeze(texts.join("")) || null;
}

/**
 * Spreads a text over nodes. One whose words are still in it keeps them, so that a bold word or a
 * link stays one, and the others share the rest.
 * @param {Node[]} nodes
 * @param {string} text
 * @returns {Rewrite[]}
 */
function rewriteText(nodes, text) {
  const rewrites = nodes.map((node) => ({ node, original: node.nodeValue ?? "", written: "" }));
  const worded = rewrites.filter(({ original }) => original.trim());
  const whole = rewrites.map(({ original }) => original).join("");
  // The spaces at its ends part the text from an icon, or from its neighbours.
  let rest = `${/^\s/.test(whole) ? " " : ""}${text}${/\s$/.test(whole) ? " " : ""}`;
  /** @type {Rewrite | undefined} */
  let changed;
  for (const rewrite of worded) {
    const words = rewrite.original.replace(/\s+/g, " ");
    const at = rest.indexOf(words);
    if (at < 0) {
      changed ??= rewrite;
      continue;
    }
    (changed ?? rewrite).written += rest.slice(0, at);
    rewrite.written += words;
    rest = rest.slice(at + words.length);
    changed = undefined;
  }
  const last = changed ?? worded.at(-1);
  if (last) last.written += rest;
  for (const { node, written } of rewrites) node.nodeValue = written;
  return rewrites;
}

/**
 * A node that the page has written since keeps what the page wrote.
 * @param {Element} element
 */
function restoreText(element) {
  for (const { node, original, written } of previewedTexts.get(element)?.rewrites ?? []) {
    if (node.nodeValue === written) node.nodeValue = original;
  }
  previewedTexts.delete(element);
}

/**
 * @param {Element} element
 * @param {Edit} edit
 */
export function stagePreview(element, edit) {
  const stands = (/** @type {Rewrite} */ { node, written }) =>
    node.nodeValue === written && (node instanceof Attr || element.contains(node));
  if (previewedTexts.get(element)?.rewrites.every(stands) === false) restoreText(element);
  const text = previewedTexts.get(element)?.original ?? editableTextOf(element);
  // A count or a time changes by itself, and another preview may have changed a part of the text.
  const wordsOf = (/** @type {string | null} */ it) => it?.replace(/[\d.,]+/g, "");
  const overlaps = (/** @type {Element} */ it) =>
    it !== element && (it.contains(element) || element.contains(it));
  const isSame =
    edit.oldText === null ||
    [edit.oldText, edit.text ?? edit.oldText].some((it) => wordsOf(it) === wordsOf(text)) ||
    [...previewedTexts.keys()].some(overlaps);
  if (isSame && element.checkVisibility()) stagedEdits.set(element, edit);
}

function hasHydrated() {
  const loads = ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type));
  const isCode = (/** @type {PerformanceEntry} */ it) =>
    it instanceof PerformanceResourceTiming && !/fetch|xmlhttp|beacon|img/.test(it.initiatorType);
  const last = Math.max(0, ...loads.filter(isCode).map((it) => it.startTime + it.duration));
  isHydrated ||=
    document.readyState === "complete" && performance.now() - last > HYDRATION_QUIET_MS;
  return isHydrated;
}

/** @param {Map<Element, Edit>} edits */
function previewTexts(edits) {
  for (const [element, { text }] of [...previewedTexts].reverse()) {
    if (edits.get(element)?.text !== text) restoreText(element);
  }
  for (const [element, { text }] of edits) {
    const original = text === null || previewedTexts.has(element) ? null : editableTextOf(element);
    if (text === null || original === null || !hasHydrated()) continue;
    const rewrites = rewriteText(editableNodesOf(element), text);
    previewedTexts.set(element, { text, original, rewrites });
  }
}

/**
 * A selector that needs no mark on the element.
 * @param {Element} element
 * @returns {string}
 */
function placeInRoot(element) {
  const step = `:nth-child(${[...(element.parentNode?.children ?? [])].indexOf(element) + 1})`;
  if (element.parentElement) return `${placeInRoot(element.parentElement)} > ${step}`;
  return element.parentNode instanceof ShadowRoot ? `:host > ${step}` : ":root";
}

/**
 * The browser's own parser takes each value, so that none can end its rule.
 * @param {Element} element
 * @param {Edit} edit
 */
function previewRule(element, edit) {
  const { style } = document.createElement("div");
  for (const [property, value] of Object.entries(edit.style)) {
    style.setProperty(property, value, "important");
  }
  // What is important in a layer beats all that is important outside one.
  return `@layer { ${placeInRoot(element)} { ${style.cssText} } }`;
}

/** @param {Map<Element, Edit>} edits */
function previewStyles(edits) {
  const rootOf = (/** @type {Element} */ it) =>
    /** @type {Document | ShadowRoot} */ (it.getRootNode());
  const elements = [...edits.keys()].filter((element) => element.isConnected);
  for (const root of new Set([...previewSheets.keys(), ...elements.map(rootOf)])) {
    const own = [...edits].filter(([element]) => rootOf(element) === root);
    const css = own.map(([element, edit]) => previewRule(element, edit)).join("\n");
    const shown = previewSheets.get(root);
    const sheet = shown?.sheet ?? new CSSStyleSheet();
    if (css !== shown?.css) sheet.replaceSync(css);
    if (root.adoptedStyleSheets.includes(sheet) !== Boolean(css)) {
      const others = root.adoptedStyleSheets.filter((it) => it !== sheet);
      root.adoptedStyleSheets = css ? [...others, sheet] : others;
    }
    if (css) previewSheets.set(root, { sheet, css });
    else previewSheets.delete(root);
  }
  for (const element of [...previewedElements, ...elements]) finishTransitions(element);
  previewedElements = elements;
}

/**
 * Until a transition ends, the computed value is one on the way.
 * @param {Element} element
 */
export function finishTransitions(element) {
  // The end of a parent's transition starts that of a child which inherits from it.
  for (let round = 0; round < 3; round++) {
    const running = element.getAnimations({ subtree: true });
    for (const animation of running) if (animation instanceof CSSTransition) animation.finish();
  }
}

/** Makes the staged edits the whole preview, and tells what the browser made of each. */
export function showPreview() {
  const edits = stagedEdits;
  stagedEdits = new Map();
  previewTexts(edits);
  previewStyles(edits);
  clearTimeout(previewLease);
  if (edits.size > 0) previewLease = setTimeout(endPreview, PREVIEW_LEASE_MS);

  const shown = [...edits].filter(([it, { text }]) => isVisible(it) || text === "");
  return shown.map(([element, { id, style }]) => {
    const computed = getComputedStyle(element);
    const taken = Object.entries(style).filter(([name, value]) => CSS.supports(name, value));
    const values = taken.map(([name]) => [name, computed.getPropertyValue(name)]);
    return { id, bounds: boundsOf(element), values: Object.fromEntries(values) };
  });
}

export function endPreview() {
  stagedEdits = new Map();
  showPreview();
}
