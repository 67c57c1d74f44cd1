// @ts-check
// Finds the targets of a proof's steps, and holds them against what it expects.

import { isVisible, rootsUnder, shorten, squeeze } from "../../../../cdp/src/injected/dom.js";
import { isPassword } from "../../../../cdp/src/injected/passwords.js";
import { controlRole, nameOf } from "../../../../cdp/src/injected/roles.js";
import { shadowOf } from "../../../../cdp/src/injected/shadows.js";

/** @typedef {{ role?: string, name?: string, selector?: string }} StepTarget */
/** @typedef {{ text?: string, contains?: string, value?: string, style?: Record<string, string> }} Expected */

const MAX_QUOTED = 200;
const MAX_NAMED = 12;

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
export function matching({ role, name, selector }, host) {
  const start = host ? shadowOf(host) : document;
  const roots = start ? [...rootsUnder(start)] : [];
  const all = roots.flatMap((root) => [...root.querySelectorAll(selector ?? "*")]);
  const fits = (/** @type {Element} */ element) =>
    anyRoleOf(element) === role && (name === undefined || nameOf(element) === squeeze(name));
  return (selector ? all : all.filter(fits)).filter(isVisible);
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

/** @param {string} text */
function quoted(text) {
  return JSON.stringify(shorten(text, MAX_QUOTED));
}

/** @param {Element} element */
function shownBy(element) {
  return squeeze(element instanceof HTMLElement ? element.innerText : (element.textContent ?? ""));
}

/**
 * Says what the element has instead, or gives null if all holds.
 * @param {Element} element
 * @param {Expected} expected
 */
export function mismatch(element, { text, contains, value, style }) {
  // CSS can change the letter case that is shown, and a pick gives the text as it was written.
  const texts = [shownBy(element), squeeze(element.textContent ?? "")];
  const lacksText = text !== undefined && !texts.includes(squeeze(text));
  const lacksPart = contains !== undefined && !texts.some((it) => it.includes(squeeze(contains)));
  if (lacksText || lacksPart) return `It says ${quoted(shownBy(element))}`;

  const held = "value" in element ? String(element.value) : "";
  if (value !== undefined && held !== value) {
    return isPassword(element) ? "It holds another password" : `It holds ${quoted(held)}`;
  }
  for (const [property, wanted] of Object.entries(style ?? {})) {
    const found = getComputedStyle(element).getPropertyValue(property);
    if (found !== wanted) return `It has ${property}: ${shorten(found, MAX_QUOTED) || "nothing"}`;
  }
  return null;
}
