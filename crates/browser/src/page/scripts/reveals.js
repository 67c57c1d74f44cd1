// @ts-check
// Finds the hovers without which an element would not be there to press.

import { ancestry, holds, isVisible } from "../../../../cdp/src/injected/dom.js";
import { controlRole } from "../../../../cdp/src/injected/roles.js";

const MAX_TRAIL = 100;
/** What appears later than this after the mouse came was not brought by it. */
const REVEAL_MS = 1200;
/** The pixels between a trigger and the menu that it opens. */
const REVEAL_GAP = 40;
const HOVER_CLASS = /(?<!\\):hover/g;
const REVEALING_STYLES = "display visibility pointer-events max-height height left".split(" ");

/** The elements that the mouse came over since the last press or key. @type {Element[]} */
let hoverTrail = [];
let lastHoverAt = 0;
/** What the page changed, each with the element that the mouse had just come over. */
let changedByHover = /** @type {WeakMap<Node, Element>} */ (new WeakMap());

export function watchHovers() {
  const observer = new MutationObserver(noteHoverChanges);
  const changes = { subtree: true, childList: true, attributeFilter: ["class", "style", "hidden"] };
  /** @param {Event} event */
  const noteHover = (event) => {
    const [element] = event.composedPath();
    if (!event.isTrusted || !(element instanceof Element)) return;
    hoverTrail = [...hoverTrail.slice(-MAX_TRAIL), element];
    lastHoverAt = performance.now();
    observer.observe(document, changes);
  };
  addEventListener("pointerover", noteHover, true);
}

/** What the page does from here on is its answer to a press or a key. */
export function forgetHovers() {
  hoverTrail = [];
  changedByHover = new WeakMap();
}

/** @param {MutationRecord[]} records */
function noteHoverChanges(records) {
  const hovered = hoverTrail.at(-1);
  if (!hovered || performance.now() - lastHoverAt > REVEAL_MS) return;
  for (const { type, target, addedNodes } of records) {
    for (const node of type === "attributes" ? [target] : addedNodes) {
      const earlier = changedByHover.get(node);
      // A menu goes on changing as the mouse moves through it.
      const isEntered = earlier && node.contains(hovered);
      if (!isEntered) changedByHover.set(node, hovered);
    }
  }
}

/**
 * The elements to hover over, in order, before `element` can be reached.
 * @param {Element} element
 * @returns {Element[]}
 */
export function revealingHovers(element) {
  /** @type {Element[]} */
  const triggers = [];
  const selectors = hoverTrail.length > 0 ? revealingSelectors() : [];
  for (let next = element; hoverTrail.length > 0;) {
    const found = styleTriggerOf(next, selectors) ?? scriptTriggerOf(next);
    const trigger = found && ([...ancestry(found)].find(controlRole) ?? found);
    if (!trigger || trigger === element || triggers.includes(trigger)) break;
    triggers.unshift(trigger);
    next = trigger;
  }
  return triggers;
}

/** The selectors with `:hover` whose rules can show something. */
function revealingSelectors() {
  /** @type {string[]} */
  const found = [];
  /** @type {(rules: CSSRuleList, outer: string) => void} */
  const search = (rules, outer) => {
    for (const rule of rules) {
      const isStyleRule = rule instanceof CSSStyleRule;
      const selector = isStyleRule ? rule.selectorText.replaceAll("&", `:is(${outer})`) : outer;
      const style = /** @type {Partial<CSSStyleRule>} */ (rule).style;
      const sets = (/** @type {string} */ name) => style?.getPropertyValue(name);
      if (selector.includes(":hover") && REVEALING_STYLES.some(sets)) found.push(selector);
      if ("cssRules" in rule) search(/** @type {CSSRuleList} */ (rule.cssRules), selector);
    }
  };
  for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) {
    try {
      search(sheet.cssRules, ":root");
    } catch {
      // A style sheet from another origin cannot be read.
    }
  }
  return found;
}

/**
 * @param {Element} element
 * @param {string[]} selectors
 */
function styleTriggerOf(element, selectors) {
  /** @type {(it: Element, selector: string) => boolean} */
  const needsOthersHover = (it, selector) =>
    it.matches(selector.replace(HOVER_CLASS, ":hover:not(:scope)")) &&
    !it.matches(selector.replace(HOVER_CLASS, ":not(*)"));
  const revealed = [...ancestry(element)].find((it) =>
    selectors.some((selector) => needsOthersHover(it, selector)),
  );
  if (!revealed?.parentElement) return null;
  const cameFrom = hoverTrail.findLast((it) => !holds(revealed, it));
  // With no such element, the mouse has been in it since the last step.
  if (!cameFrom) return null;
  const isBeside = holds(revealed.parentElement, cameFrom) && isVisible(cameFrom);
  return isBeside ? cameFrom : ([...ancestry(revealed.parentElement)].find(isVisible) ?? null);
}

/** @param {Element} element */
function scriptTriggerOf(element) {
  const layers = [...ancestry(element)];
  for (const [depth, changed] of layers.entries()) {
    const trigger = changedByHover.get(changed);
    if (!trigger || !isReachable(trigger) || trigger.matches("html, body")) continue;
    const apart = layers.slice(0, depth + 1).filter((layer) => !holds(layer, trigger));
    const isInTrigger = apart.includes(changed) && changed.parentElement?.contains(trigger);
    const menu = apart.findLast(isFloating) ?? (isInTrigger ? changed : null);
    if (menu && liesNear(menu, trigger)) return trigger;
  }
  return null;
}

/** @param {Element} element */
function isFloating(element) {
  return ["absolute", "fixed"].includes(getComputedStyle(element).position);
}

/**
 * A trigger that a dialog has covered since did not open that dialog by a hover.
 * @param {Element} trigger
 */
function isReachable(trigger) {
  const { x, y, width, height } = trigger.getBoundingClientRect();
  const root = /** @type {Document | ShadowRoot} */ (trigger.getRootNode());
  const hit = trigger.isConnected && root.elementFromPoint(x + width / 2, y + height / 2);
  return Boolean(hit && holds(trigger, hit));
}

/**
 * @param {Element} one
 * @param {Element} other
 */
function liesNear(one, other) {
  const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
  const gaps = [a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom];
  return Math.max(...gaps) <= REVEAL_GAP;
}
