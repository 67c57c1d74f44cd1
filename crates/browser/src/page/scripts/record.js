// @ts-check
// Turns real input into the steps of a proof.

import { isVisible, squeeze } from "../../../../cdp/src/injected/dom.js";
import { matching } from "./expect.js";
import { isPassword } from "../../../../cdp/src/injected/passwords.js";
import { controlRole, isEditor, nameOf } from "../../../../cdp/src/injected/roles.js";
import { selectorOf } from "../../../../cdp/src/injected/selectors.js";
import { report } from "../../../../cdp/src/injected/report.js";

const NOT_FILLED = "[type=checkbox], [type=radio], [type=file]";

/** A field is named once, since a search of the page for each key would slow typing. */
const namedFields = /** @type {WeakMap<Element, object>} */ (new WeakMap());

export function record() {
  addEventListener("click", recordClick, true);
  addEventListener("input", recordInput, true);
  addEventListener("keydown", recordKey, true);
}

/**
 * Names an element by role and name where those fit no other, since they outlast a new layout.
 * @param {Element} element
 */
function targetOf(element) {
  const [role, name] = [controlRole(element), nameOf(element)];
  // Other tools give these no role, and a shortened name is not its name.
  const isPortable =
    role && name && !name.endsWith("…") && !element.matches("summary, [type=file]");
  if (isPortable && matching({ role, name }).length === 1) return { role, name };
  return { selector: selectorOf(element) };
}

/** @param {Element} field */
function namedField(field) {
  const target = namedFields.get(field) ?? targetOf(field);
  namedFields.set(field, target);
  return target;
}

/** @param {MouseEvent} event */
function recordClick(event) {
  const path = event.composedPath().filter((node) => node instanceof Element);
  const isOperated = (/** @type {Element} */ it) => controlRole(it) || it.matches("label");
  const isDrawn = (/** @type {Element} */ it) => it instanceof HTMLElement || it.matches("svg");
  const element = path.find(isOperated) ?? path.find(isDrawn);
  if (!event.isTrusted || !element || !isVisible(element)) return;
  // The browser passes a label's click on to its control, and Enter on to a form's button.
  if (element instanceof HTMLLabelElement && element.control && isVisible(element.control)) return;
  if (event.detail === 0 && !element.matches(`:focus, ${NOT_FILLED}`)) return;
  namedFields.delete(element);
  report({ type: "step", step: { action: "click", ...namedField(element) } });
}

/** @param {Event} event */
function recordInput(event) {
  const [field] = event.composedPath();
  if (!(field instanceof HTMLElement) || field.matches(NOT_FILLED)) return;
  if (!event.isTrusted && !field.matches(":focus")) return;
  const action = field instanceof HTMLSelectElement ? "select" : "fill";
  const value = enteredIn(field);
  if (value !== null) report({ type: "step", step: { action, ...namedField(field), value } });
}

/** @param {HTMLElement} field */
function enteredIn(field) {
  if (isPassword(field)) return "{env:PROOF_PASSWORD}";
  if (field instanceof HTMLSelectElement) {
    return [...field.selectedOptions].map((option) => squeeze(option.label)).join(", ");
  }
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return field.value;
  return isEditor(field) ? field.innerText : null;
}

/** @param {KeyboardEvent} event */
function recordKey(event) {
  const [field] = event.composedPath();
  const { isTrusted, isComposing, key } = event;
  if (!isTrusted || isComposing) return;
  if (key === "Escape") report({ type: "step", step: { action: "press", key } });
  if (!(field instanceof HTMLInputElement) || controlRole(field) === "button") return;
  const choosesFromList = field.role === "combobox" && ["ArrowUp", "ArrowDown"].includes(key);
  if (key === "Enter" || choosesFromList) {
    report({ type: "step", step: { action: "press", ...namedField(field), key } });
  }
}
