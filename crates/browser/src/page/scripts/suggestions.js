// @ts-check
// Chromium draws the suggestions of a `<datalist>` outside the page, so the panel draws them.

import { boundsOf } from "../../../../cdp/src/injected/dom.js";
import { report } from "../../../../cdp/src/injected/report.js";

const MAX_SUGGESTIONS = 200;

/** @type {HTMLInputElement | null} */
let suggestingField = null;

export function watchSuggestions() {
  for (const type of ["click", "input", "keydown"]) addEventListener(type, suggest, true);
  for (const type of ["focusout", "wheel"]) addEventListener(type, closeSuggestions, true);
}

/** Selects the field's text, so that a suggestion replaces it. */
export function readyForSuggestion() {
  suggestingField?.focus();
  suggestingField?.select();
  return suggestingField !== null;
}

/** @param {Event} event */
function suggest(event) {
  const [field] = event.composedPath();
  if (!event.isTrusted || !(field instanceof HTMLInputElement) || !field.list) return;
  if (event instanceof KeyboardEvent && event.key !== "ArrowDown") return;
  const takesText = ["text", "search", "url", "tel", "email", "number"].includes(field.type);
  if (!takesText || field.readOnly) return;
  suggestingField = field;
  // The page's own listeners may change the list first.
  setTimeout(() => suggestingField === field && reportSuggestions(field));
}

/** @param {HTMLInputElement} field */
function reportSuggestions(field) {
  const typed = field.value.toLowerCase();
  const fits = (/** @type {HTMLOptionElement} */ { value, label, disabled }) =>
    !disabled &&
    value !== "" &&
    value !== field.value &&
    `${value}\n${label}`.toLowerCase().includes(typed);
  const options = [...(field.list?.options ?? [])].filter(fits).slice(0, MAX_SUGGESTIONS);
  report({ type: "suggestions", rect: boundsOf(field), values: options.map(({ value }) => value) });
}

function closeSuggestions() {
  if (!suggestingField) return;
  report({ type: "suggestions", rect: boundsOf(suggestingField), values: [] });
  suggestingField = null;
}
