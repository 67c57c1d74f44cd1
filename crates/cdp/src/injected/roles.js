// @ts-check
// What an element is to a user: its role, its name and its state.

import { isDisabled, labelsOf, shorten, squeeze, tagOf, textOf } from "./dom.js";
import { isPassword } from "./passwords.js";

export const MAX_NAME = 100;
const MAX_VALUE = 2000;
const MAX_OPTIONS = 30;

const CONTROL_ROLES = new Set(
  `button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem
   textbox searchbox combobox slider spinbutton`.split(/\s+/),
);

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button",
  submit: "button",
  reset: "button",
  image: "button",
  checkbox: "checkbox",
  radio: "radio",
  range: "slider",
  number: "spinbutton",
  search: "searchbox",
  file: "file",
};

/** Inputs that take their value in a fixed form, and not key by key. */
export const FORMATTED_INPUTS = new Set(
  "date time datetime-local month week color range".split(" "),
);

/** @param {Element} element */
export function isEditor(element) {
  return (
    element instanceof HTMLElement &&
    element.isContentEditable &&
    !element.parentElement?.isContentEditable
  );
}

/**
 * The role of something that a user operates, and null for all else.
 * @param {Element} element
 * @returns {string | null}
 */
export function controlRole(element) {
  const stated = element.getAttribute("role");
  if (stated && CONTROL_ROLES.has(stated)) return stated;
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? "textbox";
  switch (element.localName) {
    case "a":
      return element.hasAttribute("href") ? "link" : null;
    case "button":
    case "summary":
      return "button";
    case "select":
      return "combobox";
    case "textarea":
      return "textbox";
    default:
      return element.hasAttribute("contenteditable") && isEditor(element) ? "textbox" : null;
  }
}

/**
 * Whether the element holds a value, where other elements hold their name.
 * @param {Element} element
 */
export function isField(element) {
  return element.matches("input, select, textarea") || isEditor(element);
}

/**
 * The name that the author gave it apart from its content.
 * @param {Element} element
 */
export function statedName(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const referenced = ids.flatMap((id) => root.getElementById(id) ?? []);
  const text = referenced.map((label) => textOf(label, MAX_NAME)).join(" ");
  return squeeze(text || (element.getAttribute("aria-label") ?? ""));
}

/**
 * The name that assistive software reads. Where it would read none, what the element shows.
 * @param {Element} element
 */
export function nameOf(element) {
  const spoken = (/** @type {Element} */ it) => textOf(it, MAX_NAME, true);
  const labelled = () => squeeze(labelsOf(element).map(spoken).join(" "));
  return nameFrom(element, spoken, labelled) || shownName(element);
}

/**
 * Whether an element goes by a name, as it is read out or as it is drawn.
 * @param {Element} element
 * @param {string} name
 */
export function hasName(element, name) {
  return nameOf(element) === name || shownName(element) === name;
}

/**
 * The name by what is drawn: a button's own text before its label, and decoration too.
 * @param {Element} element
 */
function shownName(element) {
  const shown = (/** @type {Element} */ it) => textOf(it, MAX_NAME);
  const labels = isField(element) ? labelsOf(element) : [];
  return nameFrom(element, shown, () => labels.map(shown).join(" "));
}

/**
 * @param {Element} element
 * @param {(element: Element) => string} read
 * @param {() => string} readLabels
 */
function nameFrom(element, read, readLabels) {
  const name =
    statedName(element) ||
    captionOf(element) ||
    readLabels() ||
    (isField(element) ? "" : read(element)) ||
    element.getAttribute("alt") ||
    element.getAttribute("title") ||
    element.getAttribute("placeholder") ||
    element.getAttribute("aria-placeholder");
  return shorten(squeeze(name ?? ""), MAX_NAME);
}

/** @param {Element} element */
function captionOf(element) {
  const isButton =
    element instanceof HTMLInputElement && ["button", "submit", "reset"].includes(element.type);
  return isButton ? element.value || element.type : "";
}

/**
 * An element's role and name, such as `button "Save"`.
 * @param {Element} element
 */
export function describe(element) {
  const name = nameOf(element);
  const kind = controlRole(element) ?? tagOf(element);
  return name ? `${kind} ${JSON.stringify(name)}` : kind;
}

/**
 * An element's states, such as ` [disabled] [checked]`.
 * @param {Element} element
 */
export function stateOf(element) {
  const states = [];
  if (isDisabled(element)) states.push("disabled");
  if (element instanceof HTMLInputElement) {
    if (element.checked) states.push("checked");
    if (element.readOnly) states.push("readonly");
    if (isPassword(element)) states.push("password");
    if (FORMATTED_INPUTS.has(element.type) && element.type !== "range") states.push(element.type);
  }
  if ("validationMessage" in element && element.matches(":user-invalid")) {
    states.push(`invalid: ${String(element.validationMessage)}`);
  }
  if (element.matches("textarea")) states.push("multiline");
  if (element.matches("select[multiple]")) states.push("multiple");
  if (element.matches("details[open] > summary")) states.push("expanded");
  for (const state of ["checked", "pressed", "selected", "expanded", "invalid"]) {
    if (element.getAttribute(`aria-${state}`) === "true") states.push(state);
  }
  if (element.matches("[aria-checked=mixed], [type=checkbox]:indeterminate")) states.push("mixed");
  if (controlRole(element) === "slider") states.push(rangeOf(element));
  return [...new Set(states)].map((state) => ` [${state}]`).join("");
}

/** @param {Element} slider */
function rangeOf(slider) {
  const end = (/** @type {string} */ name) =>
    slider.getAttribute(name) ?? slider.getAttribute(`aria-value${name}`);
  return `${end("min") ?? 0} to ${end("max") ?? 100}`;
}

/**
 * What a field holds. A password is never given.
 * @param {Element} element
 */
export function valueOf(element) {
  if (element instanceof HTMLSelectElement) return choicesOf(element);
  let value = element.getAttribute("aria-valuenow") ?? "";
  if (element instanceof HTMLInputElement) {
    if (isPassword(element)) return element.value ? "(filled)" : "";
    if (element.files) return [...element.files].map((file) => file.name).join(", ");
    if (!["button", "checkbox", "radio"].includes(INPUT_ROLES[element.type] ?? "")) {
      value = element.value;
    }
  } else if (element instanceof HTMLTextAreaElement) {
    value = element.value;
  } else if (element instanceof HTMLElement && isEditor(element)) {
    value = element.innerText.trim();
  }
  const suggested = element instanceof HTMLInputElement ? [...(element.list?.options ?? [])] : [];
  if (suggested.length === 0) return quoteValue(value);
  const suggestions = listOptions(suggested.map((option) => option.value));
  return `${quoteValue(value) || "nothing"} (suggestions: ${suggestions})`;
}

/** @param {string} value */
export function quoteValue(value) {
  return value && JSON.stringify(shorten(value, MAX_VALUE));
}

/** @param {string[]} labels */
function listOptions(labels) {
  const more = labels.length > MAX_OPTIONS ? [`${labels.length - MAX_OPTIONS} more`] : [];
  return [...labels.slice(0, MAX_OPTIONS), ...more].join(" | ");
}

/** @param {HTMLSelectElement} select */
export function choicesOf(select) {
  const chosen = [...select.selectedOptions].map((option) => JSON.stringify(option.label));
  const labels = [...select.options].filter((option) => !option.hidden).map(({ label }) => label);
  return `${chosen.join(", ") || "nothing"} (options: ${listOptions(labels)})`;
}
