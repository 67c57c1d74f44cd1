// @ts-check
// Turns real input into the steps of a proof.

import { isVisible } from "../../../../cdp/src/injected/dom.js";
import { isPassword } from "../../../../cdp/src/injected/passwords.js";
import { report } from "../../../../cdp/src/injected/report.js";
import { pageSight } from "./expect.js";
import { recordKeyboard } from "./record-keyboard.js";
import { recordPointer } from "./record-pointer.js";
import { forgetHovers, revealingHovers, watchHovers } from "./reveals.js";
import { stepTargetOf } from "./targets.js";

/** @typedef {{ action: string } & Record<string, unknown>} RecordedStep */

const MAX_STORAGE_LENGTH = 500_000;

let hasReportedStorage = false;

export function record() {
  watchHovers();
  recordPointer();
  recordKeyboard();
}

/**
 * A gesture is reported as it begins, since it may open a dialog or leave the page. When it turns
 * out to be something else, its new step replaces the old.
 * @param {RecordedStep | null} step
 * @param {string[]} replaces The actions of the last steps, which it takes the place of.
 */
export function reportStep(step, replaces = []) {
  const storage = hasReportedStorage || window !== top ? null : storedEntries();
  hasReportedStorage = true;
  const isAtPassword = [...document.querySelectorAll("input")].some(
    (field) => isPassword(field) && isVisible(field),
  );
  report({
    type: "step",
    ...withRowApart(step),
    replaces,
    storage,
    isAtPassword,
    sight: pageSight(),
  });
}

/** @param {RecordedStep | null} recorded */
function withRowApart(recorded) {
  if (!recorded) return { step: null };
  const { row, ...step } = recorded;
  return { step, row };
}

/** The origin's local storage, as a sign-in keeps it. */
export function storedEntries() {
  try {
    const entries = Object.entries(localStorage).sort((a, b) => a[1].length - b[1].length);
    let length = 0;
    return entries.filter((entry) => (length += entry.join().length) < MAX_STORAGE_LENGTH);
  } catch {
    // A sandboxed document has no storage.
    return [];
  }
}

/**
 * @param {Element} element
 * @returns {RecordedStep[]}
 */
function hoverStepsFor(element) {
  return revealingHovers(element).map((it) => ({ action: "hover", ...stepTargetOf(it) }));
}

/**
 * The hovers that led to a picked element.
 * @param {Element} element
 */
export function hoversTo(element) {
  return hoverStepsFor(element).map(withRowApart);
}

/**
 * Reports the hovers that led to an element which is now being used.
 * @param {Element} element
 */
export function reportHoversTo(element) {
  for (const step of hoverStepsFor(element)) reportStep(step);
  forgetHovers();
}

/**
 * The modifier keys that are held, as a chord names them.
 * @param {MouseEvent | KeyboardEvent} event
 */
export function heldModifiersOf(event) {
  return ["Control", "Alt", "Meta", "Shift"].filter((key) => event.getModifierState(key));
}
