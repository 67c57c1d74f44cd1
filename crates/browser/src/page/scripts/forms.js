// @ts-check
// Readies fields for input. The input itself comes from outside, as real events, wherever a
// keyboard can give it.

import { squeeze } from "../../../../cdp/src/injected/dom.js";
import { isPassword } from "../../../../cdp/src/injected/passwords.js";
import { choicesOf, FORMATTED_INPUTS } from "../../../../cdp/src/injected/roles.js";
import { shadowOf } from "../../../../cdp/src/injected/shadows.js";

/** @typedef {{ next: "done" | "type" | "select" | "key" } | { problem: string }} Readied */

const NOT_FOR_TEXT = new Set("button submit reset image checkbox radio file".split(" "));

/** @param {Element} element */
function fieldOf(element) {
  if (element instanceof HTMLLabelElement) return element.control ?? element;
  return shadowOf(element)?.querySelector("input, textarea, select") ?? element;
}

/** @param {Element} field */
function announceChange(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Focuses a field and selects its text, so that typing replaces it.
 * @param {Element} element
 * @param {string} value
 * @returns {Readied}
 */
export function readyToFill(element, value) {
  const field = fieldOf(element);
  if (field instanceof HTMLSelectElement) return { next: "select" };
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    if (NOT_FOR_TEXT.has(field.type)) {
      return { problem: `takes no text. Use ${field.type === "file" ? "upload" : "click"}` };
    }
    if (field.readOnly) return { problem: "is read-only" };
    field.focus();
    if (FORMATTED_INPUTS.has(field.type)) return setFormatted(field, value);
    field.select();
    return { next: "type" };
  }
  if (field instanceof HTMLElement && field.isContentEditable) {
    field.focus();
    getSelection()?.selectAllChildren(field);
    return { next: "type" };
  }
  return { problem: "takes no text. Name a textbox from the snapshot" };
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {string} value
 * @returns {Readied}
 */
function setFormatted(field, value) {
  const before = field.value;
  field.value = value;
  if (field.value.toLowerCase() !== value.toLowerCase()) {
    field.value = before;
    const forms = "2030-12-31, 23:59, 2030-12-31T23:59, #00ff00 or a number in its range";
    return { problem: `is a ${field.type} field, and takes no such value. Write it as ${forms}` };
  }
  announceChange(field);
  return { next: "done" };
}

/**
 * The indexes of the options with these labels or values.
 * @param {Element} element
 * @param {string} value
 * @returns {{ indexes: number[] } | { problem: string }}
 */
export function findOptions(element, value) {
  const select = fieldOf(element);
  if (!(select instanceof HTMLSelectElement)) {
    return { problem: "is not a native select. Click it, then click the option" };
  }
  const options = [...select.options];
  const find = (/** @type {string} */ wanted) =>
    options.find((option) => option.value === wanted || option.label === wanted) ??
    options.find((option) => squeeze(option.label).toLowerCase() === squeeze(wanted).toLowerCase());
  const names = select.multiple && !find(value) ? value.split(",").map(squeeze) : [value];
  const indexes = [];
  for (const name of names) {
    const option = find(name);
    if (!option) return { problem: `has no option "${name}". It shows ${choicesOf(select)}` };
    if (option.matches(":disabled")) return { problem: `has the option "${name}" disabled` };
    indexes.push(option.index);
  }
  return { indexes };
}

/**
 * Moves silently to just before an option, so that one real press of the down arrow chooses it.
 * Says whether that press is needed.
 * @param {Element} element
 * @param {number} index
 */
export function readyToChoose(element, index) {
  const select = /** @type {HTMLSelectElement} */ (fieldOf(element));
  select.focus();
  if (select.multiple || select.selectedIndex === index) return false;
  select.selectedIndex = index - 1;
  return true;
}

/**
 * Chooses options directly, where they are not chosen yet.
 * @param {Element} element
 * @param {number[]} indexes
 */
export function choose(element, indexes) {
  const select = /** @type {HTMLSelectElement} */ (fieldOf(element));
  const options = [...select.options];
  if (options.every((option) => option.selected === indexes.includes(option.index))) return;
  select.selectedIndex = -1;
  for (const option of options) {
    if (indexes.includes(option.index)) option.selected = true;
  }
  announceChange(select);
}

/** @param {Element} element */
export function fileInputOf(element) {
  const field = fieldOf(element);
  return field.matches("input[type=file]") ? field : null;
}

/** The selected text, as a copy would give it. */
export function selectedText() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  const isElsewhere = !document.hasFocus() || focused instanceof HTMLIFrameElement;
  if (isElsewhere || (focused && isPassword(focused))) return "";
  return getSelection()?.toString() ?? "";
}
