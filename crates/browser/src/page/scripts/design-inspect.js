// @ts-check
// Reads what can be adjusted on an element, and names it in ways that outlast the adjustment.

import { ancestry } from "../../../../cdp/src/injected/dom.js";
import { isStable } from "../../../../cdp/src/injected/selectors.js";
import { channelsOf } from "./css-values.js";
import { editableTextOf, finishTransitions } from "./design-preview.js";
import { tokensAt } from "./design-tokens.js";
import { matching, wholeCharacters } from "./expect.js";

const LASTING_ATTRIBUTES = ["data-testid", "data-test", "data-cy", "name", "for", "href", "role"];
const MAX_NAMING_TEXT = 60;

/** @type {WeakRef<Element> | null} */
let inspectedElement = null;

/**
 * @param {Element} element
 * @param {string} way The steps into its shadow root or frame.
 * @param {string[]} properties
 * @param {import("./design-tokens.js").Token[]} declared
 */
export function inspectForDesign(element, way, properties, declared) {
  inspectedElement = new WeakRef(element);
  finishTransitions(element);
  const style = getComputedStyle(element);
  const text = editableTextOf(element);
  const own = classlessSelectorOf(element);
  const selector = way + own;
  const byText = own.includes(":nth-") && !way ? wordedTargetOf(element, text) : null;
  const ink = channelsOf(getComputedStyle(document.body ?? element).color) ?? [];
  return {
    text,
    values: Object.fromEntries(properties.map((name) => [name, style.getPropertyValue(name)])),
    selector,
    targets: [...(byText ? [byText] : []), { selector }],
    tokens: tokensAt(element, declared),
    isDark: Math.min(...ink.slice(0, 3)) > 127,
  };
}

/**
 * A control that is named by the text of an element in it stands for that element too.
 * @param {Element} element
 * @param {import("./expect.js").StepTarget} target The target by which it was found.
 */
export function isInspected(element, { name }) {
  const inspected = inspectedElement?.deref();
  if (!inspected || inspected === element) return inspected === element;
  const text = editableTextOf(inspected);
  return element.contains(inspected) && text !== null && Boolean(name?.includes(text));
}

/**
 * A text outlasts a new order, where a place does not. One with digits may change by itself.
 * @param {Element} element
 * @param {string | null} text
 */
function wordedTargetOf(element, text) {
  if (!text || /\d/.test(text)) return null;
  const hasText = wholeCharacters(text.slice(0, MAX_NAMING_TEXT)).trim();
  const tag = CSS.escape(element.localName);
  // The elements around it have its text too.
  const targets = [tag, `${tag}:not(:has(${tag}))`].map((selector) => ({ selector, hasText }));
  const fitsOnlyIt = (/** @type {Element[]} */ [only, rival]) => only === element && !rival;
  return targets.find((target) => fitsOnlyIt(matching(target))) ?? null;
}

/**
 * Selectors that fit the element whatever its classes and its text are, the most lasting first.
 * @param {Element} element
 */
function classlessNamesOf(element) {
  const tag = CSS.escape(element.localName);
  const byAttribute = [...LASTING_ATTRIBUTES, "type"].flatMap((name) => {
    const value = element.getAttribute(name) ?? "";
    return /^[^"\\\n>\d]{1,60}$/.test(value) ? [`${tag}[${name}="${value}"]`] : [];
  });
  // A bare `div` would soon fit a wrapper too.
  const byTag = element.matches("div, span") ? [] : [tag];
  return [...(isStable(element.id) ? [`#${element.id}`] : []), ...byAttribute, ...byTag];
}

/**
 * An adjustment often changes classes, also those around the element, so this names none.
 * @param {Element} element
 */
function classlessSelectorOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const isOnly = (/** @type {string} */ it) => root.querySelectorAll(it).length === 1;
  const around = (/** @type {Element} */ inner) =>
    [...ancestry(inner)].slice(1).filter((it) => it.getRootNode() === root);
  const anchors = around(element).map((it) => ({ it, name: classlessNamesOf(it).find(isOnly) }));

  let below = "";
  for (let step = element; ;) {
    const names = classlessNamesOf(step).map((name) => name + below);
    const outer = anchors.find(({ it, name }) => name && it !== step && it.contains(step))?.name;
    const found = names.find(isOnly) ?? names.map((it) => `${outer ?? ""} ${it}`).find(isOnly);
    if (found) return found;
    const twins = [...(step.parentNode?.children ?? [])].filter(
      (it) => it.localName === step.localName,
    );
    const place = twins.length > 1 ? `:nth-of-type(${twins.indexOf(step) + 1})` : "";
    const own = CSS.escape(step.localName) + place;
    if (!step.parentElement) return `${own}:not(* > *)${below}`;
    below = ` > ${own}${below}`;
    step = step.parentElement;
  }
}
