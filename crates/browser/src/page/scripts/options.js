// @ts-check
// The options of a `<select>`, and those of a list that a page draws itself.

import {
  isDisabled,
  isVisible,
  rootsUnder,
  squeeze,
  textOf,
} from "../../../../cdp/src/injected/dom.js";
import { choicesOf, MAX_NAME, nameOf } from "../../../../cdp/src/injected/roles.js";
import { announceChange, fieldKind, fieldOf, focusedElement } from "./forms.js";

const OPTION_ROLES = "[role=option], [role=menuitem], [role=menuitemradio], [role=treeitem]";
const MAX_LISTED = 30;

/** Whether the page has heard of the choice that is being made in a `<select>`. */
let wasChoiceHeard = false;
/** What looked like an option before the list opened, and so is none of it. */
let optionsBefore = /** @type {Set<Element>} */ (new Set());
/** What had the focus then, and so is not the list's search box. @type {Element | null} */
let focusBefore = null;

/**
 * The indexes of the options with these labels or values.
 * @param {HTMLSelectElement} select
 * @param {string} value
 * @returns {{ indexes: number[] } | { problem: string }}
 */
export function findOptions(select, value) {
  if (!(select instanceof HTMLSelectElement)) return { problem: "is not a native select" };
  const options = [...select.options].filter((option) => !option.hidden);
  const find = (/** @type {string} */ wanted) =>
    options.find((option) => option.value === wanted || option.label === wanted) ??
    options.find((option) => isSameLabel(option.label, wanted));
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
 * @param {string} one
 * @param {string} other
 */
function isSameLabel(one, other) {
  return squeeze(one).toLowerCase() === squeeze(other).toLowerCase();
}

/**
 * Moves silently to just before an option, so that one real press of the down arrow chooses it.
 * Says whether that press is needed.
 * @param {HTMLSelectElement} select
 * @param {number} index
 */
export function readyToChoose(select, index) {
  select.focus();
  wasChoiceHeard = false;
  if (select.multiple || select.selectedIndex === index) return false;
  select.addEventListener("input", () => (wasChoiceHeard = true), { once: true });
  select.selectedIndex = index - 1;
  return true;
}

/**
 * Chooses options directly, unless the arrow key has done it.
 * @param {HTMLSelectElement} select
 * @param {number[]} indexes
 */
export function choose(select, indexes) {
  const wasHeard = wasChoiceHeard;
  wasChoiceHeard = false;
  if (wasHeard || hasChosen(select, indexes)) return;
  select.selectedIndex = -1;
  for (const option of select.options) {
    if (indexes.includes(option.index)) option.selected = true;
  }
  announceChange(select);
}

/**
 * @param {HTMLSelectElement} select
 * @param {number[]} indexes
 */
export function hasChosen(select, indexes) {
  return [...select.options].every((option) => option.selected === indexes.includes(option.index));
}

/** @param {string} selector */
function visibleMatches(selector) {
  const all = [...rootsUnder(document)].flatMap((root) => [...root.querySelectorAll(selector)]);
  return all.filter(isVisible);
}

/**
 * Notes what the page shows before a list opens. Says whether the list is open already.
 * @param {Element} control
 */
export function readyToOpen(control) {
  const field = fieldOf(control);
  const isOpen = field.closest("[aria-expanded=true]") !== null || control.role === "listbox";
  optionsBefore = new Set(isOpen ? [] : visibleMatches(`${OPTION_ROLES}, li`));
  focusBefore = isOpen ? null : focusedElement();
  return isOpen;
}

/**
 * The options in the list that a control names, or else those that have just appeared.
 * @param {Element} control
 */
function shownOptions(control) {
  const field = fieldOf(control);
  const root = /** @type {Document | ShadowRoot} */ (field.getRootNode());
  const id = field.getAttribute("aria-controls") ?? field.getAttribute("aria-owns") ?? "";
  const list = control.role === "listbox" ? control : root.getElementById(id);
  const own = [...(list?.querySelectorAll(OPTION_ROLES) ?? [])].filter(isVisible);
  if (own.length > 0) return own;
  const fresh = (/** @type {string} */ selector) =>
    visibleMatches(selector).filter((option) => !optionsBefore.has(option));
  const stated = fresh(OPTION_ROLES);
  return stated.length > 0 ? stated : fresh("li");
}

/**
 * @param {Element} control
 * @param {string} value
 */
export function shownOption(control, value) {
  const options = shownOptions(control).filter((option) => !isDisabled(option));
  const isNamedSo = (/** @type {Element} */ option) =>
    [nameOf(option), textOf(option, MAX_NAME)].some((name) => isSameLabel(name, value));
  const hasValue = (/** @type {Element} */ option) => option.getAttribute("data-value") === value;
  return options.find(isNamedSo) ?? options.find(hasValue) ?? null;
}

/**
 * The labels of the options that are shown, and whether typing would now search for others.
 * @param {Element} control
 */
export function listState(control) {
  const field = fieldOf(control);
  if (field instanceof HTMLElement && fieldKind(field) === "search") field.focus();
  const focused = focusedElement();
  const takesKeys =
    focused instanceof HTMLInputElement && !focused.readOnly && focused.inputMode !== "none";
  const isSearchable = takesKeys && (focused === field || focused !== focusBefore);
  const options = shownOptions(control).slice(0, MAX_LISTED);
  const label = (/** @type {Element} */ option) =>
    nameOf(option) + (isDisabled(option) ? " [disabled]" : "");
  return { labels: options.map(label), isSearchable };
}
