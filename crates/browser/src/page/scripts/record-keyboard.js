// @ts-check
// Records what is entered and pressed. A field is recorded by its value. A rich-text editor is
// recorded by its keys, since its text does not tell what they did.

import { squeeze } from "../../../../cdp/src/injected/dom.js";
import { isPassword } from "../../../../cdp/src/injected/passwords.js";
import { controlRole, isEditor } from "../../../../cdp/src/injected/roles.js";
import { heldModifiersOf, reportStep } from "./record.js";
import { forgetHovers } from "./reveals.js";
import { stepTargetOf } from "./targets.js";

const NOT_FILLED = ["checkbox", "radio", "file", "button", "submit", "reset", "image"];
const SILENT_KEYS =
  /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|Dead|Process|Unidentified)$/;
const CARET_KEYS = /^(ArrowLeft|ArrowRight|Home|End|(Control|Meta)\+(Shift\+)?[acvxyz])$/i;

/** A field is named once for each visit, since a search of the page for each key would slow typing. */
const namedFields = /** @type {WeakMap<Element, object>} */ (new WeakMap());
/** The key that is down in a field, if it was reported as a press. @type {string | null} */
let reportedKey = null;
/** The step of a character that is down in a field, and has not been entered. @type {import("./record.js").RecordedStep | null} */
let unenteredKey = null;
/** What a run of plain typing has put in a field. @type {{ field: Element, text: string } | null} */
let typed = null;

export function recordKeyboard() {
  addEventListener("keydown", recordKeyDown, true);
  addEventListener("keyup", recordKeyUp, true);
  addEventListener("input", recordInput, true);
  addEventListener("beforeinput", recordEditorInput, true);
  addEventListener("compositionend", recordEditorInput, true);
  addEventListener("paste", recordEditorInput, true);
  addEventListener("focusin", (event) => namedFields.delete(sourceOf(event)), true);
  addEventListener("pointerdown", () => ([reportedKey, typed] = [null, null]), true);
}

/** @param {Event} event */
function sourceOf(event) {
  return event.composedPath().find((it) => it instanceof Element) ?? document.documentElement;
}

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
function isFilled(element) {
  if (element instanceof HTMLInputElement) return !NOT_FILLED.includes(element.type);
  return element instanceof HTMLTextAreaElement;
}

/** @param {Element} field */
function namedField(field) {
  const target = namedFields.get(field) ?? stepTargetOf(field);
  namedFields.set(field, target);
  return target;
}

/** @param {KeyboardEvent} event */
function chordOf(event) {
  const isCharacter = [...event.key].length === 1 && event.key !== " ";
  const held = event.getModifierState("AltGraph") ? [] : heldModifiersOf(event);
  // Shift is in the character itself.
  const named = isCharacter && held.join() === "Shift" ? [] : held;
  return [...named, event.key === " " ? "Space" : event.key].join("+");
}

/** @param {KeyboardEvent} event */
function recordKeyDown(event) {
  if (!event.isTrusted || event.isComposing || SILENT_KEYS.test(event.key)) return;
  [reportedKey, unenteredKey] = [null, null];
  forgetHovers();
  const [element, key] = [sourceOf(event), chordOf(event)];
  const isCharacter = [...event.key].length === 1 && !event.ctrlKey && !event.metaKey;
  if (!isCharacter) typed = null;
  if (/^(Escape|(Shift\+)?Tab)$/.test(key)) return reportStep({ action: "press", key });
  if (element instanceof HTMLSelectElement) return;
  if (isEditor(element)) {
    const isPaste = /^(Control|Meta)\+v$/.test(key);
    if (!isCharacter && !isPaste) reportStep({ action: "press", ...namedField(element), key });
    return;
  }
  if (!isFilled(element)) {
    const isNamed = controlRole(element) !== null;
    return reportStep({ action: "press", ...(isNamed && stepTargetOf(element)), key });
  }
  if (isPassword(element) && key !== "Enter") return;
  if (CARET_KEYS.test(key) || CARET_KEYS.test(event.key)) return;
  const step = { action: "press", ...namedField(element), key };
  if (isCharacter) unenteredKey = step;
  else reportStep(step);
  reportedKey = isCharacter ? null : event.key;
}

/** A field of tags takes a comma for itself. */
function recordKeyUp() {
  if (unenteredKey) reportStep(unenteredKey);
  [reportedKey, unenteredKey] = [null, null];
}

/** @param {Event} event */
function recordInput(event) {
  const field = sourceOf(event);
  if (!event.isTrusted && !field.matches(":focus")) return;
  if (field instanceof HTMLSelectElement) {
    const value = [...field.selectedOptions].map((option) => squeeze(option.label)).join(", ");
    return reportStep({ action: "select", ...namedField(field), value });
  }
  if (!isFilled(field)) return;
  const value = isPassword(field) ? "{env:PROOF_PASSWORD}" : enteredIn(field, event);
  const key = reportedKey;
  [reportedKey, unenteredKey] = [null, null];
  // Enter may also send a message, and a page's own event is its answer to a key. Such keys stay.
  if (key === "Enter" || (key && !event.isTrusted)) return;
  reportStep({ action: "fill", ...namedField(field), value }, key ? ["press"] : []);
}

/**
 * An app may format a field after each key. Its value then holds the app's work, bugs included, so
 * the keys count instead.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {Event} event
 */
function enteredIn(field, event) {
  const added = event instanceof InputEvent && event.inputType === "insertText" && event.data;
  const { value, selectionStart } = field;
  const isAppended = added && value !== added && (selectionStart ?? -1) === value.length;
  const text = isAppended && typed?.field === field ? typed.text + added : value;
  typed = { field, text };
  return text;
}

/** @param {InputEvent | CompositionEvent | ClipboardEvent} event */
function recordEditorInput(event) {
  const editor = event.composedPath().find((it) => it instanceof Element && isEditor(it));
  if (!(editor instanceof HTMLElement) || isFilled(sourceOf(event))) return;
  // The tool's own paste is not trusted, and goes to the editor that has the focus.
  if (!event.isTrusted && !editor.matches(":focus")) return;
  if (event instanceof InputEvent && event.inputType !== "insertText") return;
  const value =
    event instanceof ClipboardEvent ? event.clipboardData?.getData("text/plain") : event.data;
  if (!value) return;
  const selected = squeeze(getSelection()?.toString() ?? "");
  const replacesAll = selected !== "" && selected === squeeze(editor.innerText);
  reportStep({ action: replacesAll ? "fill" : "type", ...namedField(editor), value });
}
