// @ts-check
// Finds the targets of a proof's steps, and holds them against what it expects.

import {
  ancestry,
  isVisible,
  rootsUnder,
  shorten,
  squeeze,
} from "../../../../cdp/src/injected/dom.js";
import { isPassword } from "../../../../cdp/src/injected/passwords.js";
import {
  controlRole,
  hasName,
  isEditor,
  isField,
  nameOf,
} from "../../../../cdp/src/injected/roles.js";
import { shadowOf } from "../../../../cdp/src/injected/shadows.js";
import { hasStyle } from "./css-values.js";

/** @typedef {{ role?: string, name?: string, selector?: string, within?: string, hasText?: string }} StepTarget */
/** @typedef {{ text?: string, contains?: string, value?: string, checked?: boolean, style?: Record<string, string> }} Expected */

const MAX_QUOTED = 200;
const MAX_NAMED = 12;
const SIGN_IN_WORDS = /^(log|sign) ?(in|on)( with .*)?$/i;
/** What dev servers lay over a page that they cannot build or run. */
const ERROR_OVERLAYS =
  "vite-error-overlay, #webpack-dev-server-client-overlay, [data-nextjs-dialog], html#__next_error__";

/** @type {Record<string, string>} */
const ROLES_BY_TAG = {
  dialog: "dialog",
  img: "img",
  li: "listitem",
  main: "main",
  nav: "navigation",
  output: "status",
  table: "table",
  td: "cell",
  tr: "row",
};

/** @param {Element} element */
function anyRoleOf(element) {
  const byTag = /^h[1-6]$/.test(element.localName) ? "heading" : ROLES_BY_TAG[element.localName];
  return element.getAttribute("role") ?? controlRole(element) ?? byTag;
}

/**
 * The visible elements that match, also in shadow roots.
 * @param {StepTarget} target
 * @param {Element} [host] Look only in this element's shadow root.
 */
export function matching(target, host) {
  return narrowed(ofKind(target, host).filter(isVisible), target);
}

/**
 * The elements with a target's role and name, or its selector, whether they are visible or not.
 * @param {StepTarget} target
 * @param {Element} [host]
 */
export function ofKind({ role, name, selector }, host) {
  const start = host ? shadowOf(host) : document;
  const roots = start ? [...rootsUnder(start)] : [];
  const all = roots.flatMap((root) => [...root.querySelectorAll(selector ?? "*")]);
  const fits = (/** @type {Element} */ element) =>
    anyRoleOf(element) === role && (name === undefined || hasName(element, squeeze(name)));
  return selector ? all : all.filter(fits);
}

/**
 * Keeps the elements that have the target's container and text. Letter case does not count.
 * @param {Element[]} elements
 * @param {StepTarget} target
 */
export function narrowed(elements, target) {
  return elements.filter(testFor(target, new Map()));
}

/**
 * A test of whether an element has the target's container and text.
 * @param {StepTarget} target
 * @param {Map<Element, string>} texts Many elements share a container, whose text may be long.
 */
export function testFor({ within, hasText }, texts) {
  const wanted = squeeze(hasText ?? "").toLowerCase();
  const says = (/** @type {Element} */ element) => {
    if (!wanted) return true;
    const text = texts.get(element) ?? squeeze(element.textContent ?? "").toLowerCase();
    texts.set(element, text);
    return text.includes(wanted);
  };
  if (!within) return says;
  const isContainer = (/** @type {Element} */ it) => it.matches(within) && says(it);
  return (/** @type {Element} */ element) => [...ancestry(element)].slice(1).some(isContainer);
}

/**
 * A file field is often hidden behind a button.
 * @param {string} selector
 */
export function onlyFileField(selector) {
  const all = [...rootsUnder(document)].flatMap((root) => [...root.querySelectorAll(selector)]);
  const fields = all.filter((element) => element.matches("input[type=file]"));
  return fields.length === 1 ? fields[0] : null;
}

/**
 * A position in pixels from the element's corner. Null if a new layout has put a control there.
 * @param {Element} element
 * @param {[number, number]} position
 */
export function offsetAt(element, [across, down]) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const [x, y] = [Math.min(width * across, width - 1), Math.min(height * down, height - 1)];
  const isThere = (/** @type {Element} */ inner) => {
    const box = inner.getBoundingClientRect();
    return (
      box.left <= left + x && left + x < box.right && box.top <= top + y && top + y < box.bottom
    );
  };
  const controls = element.querySelectorAll("a[href], button, input, [role=button]");
  if (!isEditor(element) && [...controls].some((it) => isVisible(it) && isThere(it))) return null;
  return { x: Math.max(x - element.clientLeft, 0), y: Math.max(y - element.clientTop, 0) };
}

/**
 * What the page has in place of a target that is gone.
 * @param {StepTarget} target
 */
export function insteadOf({ role }) {
  const others = role ? matching({ role }).slice(0, MAX_NAMED) : [];
  const names = others.map((other) => `${role} ${JSON.stringify(nameOf(other))}`);
  if (names.length > 0) return `It has ${names.join(", ")}`;
  return `It says ${quoted(shownBy(document.body ?? document.documentElement))}`;
}

/**
 * Drops the half of an emoji that a cut has left, which JSON cannot carry.
 * @param {string} text
 */
export function wholeCharacters(text) {
  return text.replace(/\p{Surrogate}/gu, "");
}

/** @param {string} text */
function quoted(text) {
  return JSON.stringify(shorten(text, MAX_QUOTED));
}

/** @param {Element} element */
function shownBy(element) {
  return squeeze(element instanceof HTMLElement ? element.innerText : (element.textContent ?? ""));
}

/** @param {Element} element */
export function heldBy(element) {
  if (isEditor(element)) return shownBy(element);
  return "value" in element ? String(element.value) : "";
}

/**
 * Null for an element that cannot be checked.
 * @param {Element} element
 */
export function checkedOf(element) {
  if (element.matches("input:is([type=checkbox], [type=radio])"))
    return element.matches(":checked");
  return element.ariaChecked === null ? null : element.ariaChecked === "true";
}

/**
 * What a person reads in an element. For a field that is its value.
 * @param {Element} element
 */
function readIn(element) {
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map((option) => squeeze(option.label)).join(", ");
  }
  return isField(element) ? squeeze(heldBy(element)) : shownBy(element);
}

/** @param {Element} element */
export function elementSight(element) {
  const checked = checkedOf(element);
  if (checked !== null) return checked ? "checked" : "unchecked";
  return isPassword(element) ? "" : wholeCharacters(shorten(readIn(element), MAX_QUOTED));
}

/** The headings and alerts, by which a person tells one state of a page from another. */
export function pageSight() {
  const signs = [...document.querySelectorAll("h1, h2, [role=alert]")].slice(0, MAX_NAMED);
  const texts = signs.filter(isVisible).map((sign) => squeeze(sign.textContent ?? ""));
  return wholeCharacters(shorten(texts.filter(Boolean).join(" · "), MAX_QUOTED));
}

/** What tells a page that has crashed from one that works. */
export function pageHealth() {
  const roots = [...rootsUnder(document)];
  const all = (/** @type {string} */ selector) =>
    roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  // Vite's overlay has no box of its own.
  const overlay = all(ERROR_OVERLAYS).find((it) => it.checkVisibility());
  const parts = overlay?.shadowRoot?.querySelector(".message") ?? overlay;
  const hasContent = (/** @type {Element} */ it) =>
    it.matches("img, svg, canvas, video, iframe, input, button") ||
    [...it.childNodes].some((node) => node instanceof Text && node.data.trim());
  return {
    overlay: parts ? shorten(shownBy(parts), MAX_QUOTED) : null,
    isBlank:
      !shownBy(document.body ?? document.documentElement) &&
      !all("*").some((it) => hasContent(it) && isVisible(it)),
    offersSignIn: all("a, button, [type=submit]").some(
      (it) => SIGN_IN_WORDS.test(nameOf(it)) && isVisible(it),
    ),
  };
}

/**
 * Scrolls towards an offset, and gives the one that was reached.
 * @param {Element} scroller
 * @param {[number, number]} offset
 */
export function scrollToOffset(scroller, [left, top]) {
  scroller.scrollTo({ left, top, behavior: "instant" });
  return [scroller.scrollLeft, scroller.scrollTop].map(Math.round);
}

/**
 * Says what the element has instead, or gives null if all holds.
 * @param {Element} element
 * @param {Expected} expected
 */
export function mismatch(element, { text, contains, value, checked, style }) {
  // CSS can change the letter case that is shown, and a pick gives the text as it was written.
  const written = isField(element) ? [] : [squeeze(element.textContent ?? "")];
  const texts = [readIn(element), ...written];
  const lacksText = text !== undefined && !texts.includes(squeeze(text));
  const lacksPart = contains !== undefined && !texts.some((it) => it.includes(squeeze(contains)));
  const lacksValue = value !== undefined && heldBy(element) !== value;
  if ((lacksText || lacksPart || lacksValue) && isPassword(element)) {
    return "It holds another password";
  }
  const instead = [];
  if (lacksText || lacksPart) instead.push(`It says ${quoted(readIn(element))}`);
  else if (lacksValue) instead.push(`It holds ${quoted(heldBy(element))}`);
  if (checked !== undefined && checkedOf(element) !== checked) {
    const isCheckbox = checkedOf(element) !== null;
    instead.push(isCheckbox ? `It is ${elementSight(element)}` : "It is no checkbox");
  }
  for (const [property, wanted] of Object.entries(style ?? {})) {
    if (hasStyle(element, property, wanted)) continue;
    const found = getComputedStyle(element).getPropertyValue(property);
    instead.push(`It has ${property}: ${shorten(found, MAX_QUOTED) || "nothing"}`);
  }
  return instead.join(". ") || null;
}
