// @ts-check
// Readies fields for input, and reads back what they took. The input itself comes from outside, as
// real events, wherever a keyboard can give it.

import { boundsOf, holds, isVisible, shorten, squeeze } from "../../../../cdp/src/injected/dom.js";
import { isPassword } from "../../../../cdp/src/injected/passwords.js";
import { controlRole, FORMATTED_INPUTS, isEditor } from "../../../../cdp/src/injected/roles.js";
import { shadowOf } from "../../../../cdp/src/injected/shadows.js";
import { codeEditorOf, drawnCode } from "./editors.js";
import { waitUntilStable } from "./motion.js";
import { findOptions, hasChosen } from "./options.js";

/** @typedef {"done" | "text" | "keys" | "paste" | "select" | "slide"} FillMethod */
/** @typedef {"same" | "formatted" | "other" | "nothing"} Likeness */

const NOT_FOR_TEXT = new Set("button submit reset image checkbox radio file".split(" "));
const FIELDS = "input:not([type=hidden]), textarea, select, [contenteditable], [role=slider]";
/** A narrower field may be one box of a code or a date, which passes the focus on. */
const MAX_BOX_WIDTH = 80;
/** More than a result quotes, so that a secret at the cut is still whole and can be hidden. */
const MAX_HELD = 10_000;

/** The boxes that a text went into, by the first of them. */
const boxesByField = /** @type {WeakMap<Element, HTMLInputElement[]>} */ (new WeakMap());

/**
 * The field that an element is, labels, or alone holds.
 * @param {Element} element
 * @returns {Element}
 */
export function fieldOf(element) {
  if (element instanceof HTMLLabelElement) return element.control ?? element;
  const editor = codeEditorOf(element);
  if (editor) return editor.input;
  if (element.matches(FIELDS)) return element;
  const inShadow = shadowOf(element)?.querySelector("input, textarea, select");
  if (inShadow) return inShadow;
  const isInUse = (/** @type {Element} */ it) => it.checkVisibility() && !isReplacedSelect(it);
  const inside = [...element.querySelectorAll(FIELDS)].filter(isInUse);
  const [only, ...others] = new Set(inside.map((it) => codeEditorOf(it)?.input ?? it));
  return only && others.length === 0 ? only : element;
}

/**
 * Whether it is a `<select>` that only carries the value of a list that the page draws.
 * @param {Element} element
 */
export function isReplacedSelect(element) {
  return element.localName === "select" && element.matches("[hidden], [aria-hidden=true]");
}

/**
 * How a field is operated.
 * @param {Element} field
 */
export function fieldKind(field) {
  const role = controlRole(field) ?? field.role ?? "";
  if (field instanceof HTMLSelectElement) return "select";
  if (/checkbox|radio|switch/.test(role)) return "toggle";
  const hasList = field.closest("[role=combobox], [aria-haspopup=listbox], [aria-autocomplete]");
  if (field instanceof HTMLInputElement) {
    const takesKeys = !field.readOnly && field.inputMode !== "none";
    if (!hasList) return "text";
    return takesKeys ? "search" : "list";
  }
  if (isEditable(field)) return "text";
  return hasList || role === "listbox" ? "list" : "other";
}

/** @param {Element} field */
function isEditable(field) {
  const isRich = field instanceof HTMLElement && field.isContentEditable;
  return isRich || field.matches("input, textarea") || drawnCode(field) !== null;
}

/** @param {Element} field */
export function isChecked(field) {
  return field.matches(":checked, [aria-checked=true]");
}

/** @param {Element} field */
export function announceChange(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

export function focusedElement() {
  let focused = document.activeElement;
  while (focused && shadowOf(focused)?.activeElement) {
    focused = shadowOf(focused)?.activeElement ?? null;
  }
  return focused;
}

/**
 * Gives an element the focus, and says whether keys now reach it. If not, they reach no other field.
 * @param {Element} element
 */
export function takeFocus(element) {
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus();
  const hasFocus = () => holds(element, focusedElement() ?? document.documentElement);
  const field = fieldOf(element);
  if (!hasFocus() && field instanceof HTMLElement) field.focus();
  const focused = focusedElement();
  if (hasFocus() || focused === field) return true;
  if (focused instanceof HTMLElement && !holds(focused, element)) focused.blur();
  return false;
}

/**
 * Focuses a field and selects its text, so that typing replaces it.
 * @param {Element} field
 * @param {string} value
 * @returns {{ next: FillMethod } | { problem: string }}
 */
export function readyToFill(field, value) {
  boxesByField.delete(field);
  if (field instanceof HTMLSelectElement) return { next: "select" };
  const isNative = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  const isSlider = !isNative && field.hasAttribute("aria-valuenow") && !isEditable(field);
  if (isNative && NOT_FOR_TEXT.has(field.type)) {
    return { problem: `takes no text. Use ${field.type === "file" ? "upload" : "click"}` };
  }
  if (!isSlider && !isEditable(field)) {
    return { problem: "takes no text. Name a textbox from the snapshot" };
  }
  if (field.matches(":disabled")) return { problem: "is disabled" };
  if (field.matches("[readonly], [aria-readonly=true]") && !field.matches(".inputarea")) {
    return { problem: "is read-only. If a click opens a list or a calendar, choose there" };
  }
  const before = focusedElement();
  if (field instanceof HTMLElement || field instanceof SVGElement) field.focus();
  const focused = focusedElement();
  // A field may pass the focus on. But where the focus stays put, the text would go astray.
  if (focused === before && focused && !holds(focused, field)) {
    return { problem: "does not take the focus. Nothing was typed" };
  }
  if (isSlider) return { next: "slide" };
  if (drawnCode(field) !== null || isEditor(field)) return { next: "paste" };
  if (!isNative) {
    getSelection()?.selectAllChildren(field);
    return { next: "text" };
  }
  if (FORMATTED_INPUTS.has(field.type)) return setFormatted(field, value);
  field.select();
  const overflows = field.maxLength > 0 && value.length > field.maxLength;
  const isBox = overflows ? field.maxLength <= 6 : boundsOf(field).width < MAX_BOX_WIDTH;
  const isShortLine = field instanceof HTMLInputElement && /^.{2,40}$/.test(value);
  return { next: isBox && isShortLine ? "keys" : "text" };
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {string} value
 * @returns {{ next: FillMethod } | { problem: string }}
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
 * Before a key: where the page has moved the focus to the next box, the key replaces its text.
 * @param {Element} field
 */
export function followFocus(field) {
  const focused = focusedElement();
  if (!(field instanceof HTMLInputElement) || !(focused instanceof HTMLInputElement)) return;
  const boxes = boxesByField.get(field) ?? [field];
  if (boxes.includes(focused)) return;
  focused.select();
  boxesByField.set(field, [...boxes, focused]);
}

/**
 * How far a slider is from a number.
 * @param {Element} slider
 * @param {string} value
 */
export function distanceTo(slider, value) {
  const distance = Number(value) - Number(slider.getAttribute("aria-valuenow"));
  return Number.isFinite(distance) ? distance : 0;
}

/** @param {Element} field */
export function holdsText(field) {
  return heldText(field) !== "";
}

/** @param {Element} field */
function heldText(field) {
  const boxes = boxesByField.get(field);
  if (boxes) return boxes.map((box) => box.value).join("");
  if (field instanceof HTMLSelectElement) {
    return [...field.selectedOptions].map((option) => option.label).join(", ");
  }
  const isNative = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  const drawn = field instanceof HTMLElement ? field.innerText.trim() : "";
  return drawnCode(field) ?? (isNative ? field.value : (field.ariaValueNow ?? drawn));
}

/**
 * @param {Element} field
 * @param {string} held
 * @param {string} value
 * @returns {Likeness}
 */
function likenessTo(field, held, value) {
  if (field instanceof HTMLSelectElement) {
    const found = findOptions(field, value);
    return "indexes" in found && hasChosen(field, found.indexes) ? "same" : "other";
  }
  if (held === value.replaceAll("\r\n", "\n")) return "same";
  const isCode = drawnCode(field) !== null;
  if (isCode || !field.matches("input, textarea")) {
    // An editor lays text out in its own way, and draws only a part of a long one.
    const [drawn = "", wanted = ""] = [held, value].map((text) => text.replace(/\s/g, ""));
    const isPart = isCode && held.split("\n").length > 2 && wanted.includes(drawn);
    if (drawn === wanted || (isPart && drawn !== "")) return "same";
  }
  if (squeeze(held) === "") return "nothing";
  const bare = (/** @type {string} */ text) => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
  return bare(held) === bare(value) ? "formatted" : "other";
}

/**
 * What a field holds, beside what was entered. A password is never given.
 * @param {Element} field
 * @param {string} value
 * @returns {Promise<{ likeness: Likeness, text: string | null } | null>} Null once it has gone.
 */
export async function readBack(field, value) {
  // An editor draws its text later, and a framework may put the old value back.
  await waitUntilStable();
  if (!field.isConnected) return null;
  const held = heldText(field);
  const isSecret = (boxesByField.get(field) ?? [field]).some(isPassword);
  const text = isSecret ? null : shorten(held, MAX_HELD);
  return { likeness: likenessTo(field, held, value), text };
}

/**
 * Whether a field that garbled a text may be a mask, which wants it key by key.
 * @param {Element} field
 * @param {string} value
 */
export function wantsKeys(field, value) {
  if (!(field instanceof HTMLInputElement) || !isVisible(field)) return false;
  const wasCut = field.value.length === field.maxLength && value.startsWith(field.value);
  // A field of tags takes what comes before a comma, and would take it twice.
  const mayRepeat = /^[^,;\n]{2,40}$/.test(value);
  return mayRepeat && !wasCut && likenessTo(field, field.value, value) === "other";
}

/** @param {Element} element */
export function fileInputOf(element) {
  const field = fieldOf(element);
  return field.matches("input[type=file]") ? field : null;
}
