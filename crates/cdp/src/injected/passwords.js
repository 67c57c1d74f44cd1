// @ts-check
// Which fields hold passwords. One stays a password field after a "show password" button has
// changed its type, or has put another element in its place.

import { isVisible, rootsUnder } from "./dom.js";
import { report } from "./report.js";

const PASSWORD_NAME = /(passw(or)?d|passphrase|pwd)[\d\]]?$/i;

/** The password fields, each with the element that it last lay in. */
const passwordFields = /** @type {Map<HTMLInputElement, Node | null>} */ (new Map());
/** The fields that were seen beside a password field, and so are not its replacement. */
const otherFields = /** @type {WeakSet<Element>} */ (new WeakSet());
/** The field whose value is not yet finished. @type {Element | null} */
let beingTyped = null;

export function watchPasswords() {
  addEventListener("input", reportPassword, true);
  addEventListener("pointerdown", noteFields, true);
  addEventListener("focusin", noteFields, true);
  addEventListener("keydown", (event) => event.key === "Enter" && noteFields(), true);
  const changes = { subtree: true, attributeFilter: ["type"], attributeOldValue: true };
  const observer = new MutationObserver((records) => {
    for (const { target, oldValue } of records) {
      if (target instanceof HTMLInputElement && oldValue === "password") notePassword(target);
    }
  });
  observer.observe(document, changes);
  // A pop-up's first page of the same origin is another document in this window.
  addEventListener("DOMContentLoaded", () => observer.observe(document, changes));
}

/** @param {Element} element */
export function isPassword(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  if (element.type === "password" || passwordFields.has(element)) return true;
  if (element.type !== "text") return false;
  return (
    element.autocomplete.endsWith("-password") ||
    [element.name, element.id].some((name) => PASSWORD_NAME.test(name)) ||
    /disc|circle|square/.test(
      getComputedStyle(element).getPropertyValue("-webkit-text-security"),
    ) ||
    (!otherFields.has(element) && [...passwordFields.keys()].some((old) => replaces(element, old)))
  );
}

/** The fields whose password stands on the screen in plain letters. */
export function revealedFields() {
  return allInputs().filter(
    (field) => field.type !== "password" && field.value && isVisible(field) && isPassword(field),
  );
}

/**
 * Whether a field of the page still holds a password. Those that have left it are emptied, since a
 * script may have kept hold of them.
 */
export function holdsPassword() {
  for (const field of passwordFields.keys()) {
    if (!field.isConnected) field.value = "";
  }
  const fields = [...passwordFields.keys(), ...allInputs()];
  return fields.some((field) => field.value !== "" && isPassword(field));
}

function allInputs() {
  return [...rootsUnder(document)].flatMap((root) => [...root.querySelectorAll("input")]);
}

/**
 * @param {HTMLInputElement} field
 * @param {HTMLInputElement} old
 */
function replaces(field, old) {
  if (isVisible(old)) return false;
  const isAlike = /** @type {const} */ (["name", "id", "placeholder", "value"]).some(
    (key) => field[key] !== "" && field[key] === old[key],
  );
  const isInItsPlace = field.parentNode === passwordFields.get(old) && field.name === old.name;
  return isAlike || (isInItsPlace && field.placeholder === old.placeholder && !field.id);
}

/** @param {HTMLInputElement} field */
function notePassword(field) {
  passwordFields.set(field, field.parentNode);
}

/** Runs before the page's own listeners, which may swap a field. */
function noteFields() {
  beingTyped = null;
  const inputs = allInputs().filter(isVisible);
  const passwords = inputs.filter(isPassword);
  passwords.forEach(notePassword);
  for (const field of inputs) {
    if (passwords.length > 0 && !passwords.includes(field)) otherFields.add(field);
  }
}

/** @param {Event} event */
function reportPassword(event) {
  const [field] = event.composedPath();
  if (!(field instanceof HTMLInputElement) || !isPassword(field)) return;
  notePassword(field);
  report({
    type: "password",
    value: field.value,
    field: /(\w+)\W*$/.exec(field.name)?.[1] ?? "",
    isInText: isWordOfPage(field.value),
    continues: beingTyped === field,
  });
  beingTyped = field;
}

/** @param {string} value */
function isWordOfPage(value) {
  if (!/^\p{L}+$/u.test(value)) return false;
  const entered = allInputs().filter((field) => isVisible(field) && !isPassword(field));
  const texts = [document.body?.innerText ?? "", ...entered.map((field) => field.value)];
  return texts.some((text) => text.split(/\P{L}+/u).includes(value));
}
