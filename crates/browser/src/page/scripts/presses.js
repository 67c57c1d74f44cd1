// @ts-check
// What became of a click. The page can change after the hit test, as when the mouse's arrival opens
// a menu, or when leaving a field shows a message that pushes a button down.

import { shadowOf } from "../../../../cdp/src/injected/shadows.js";
import { describeHit, elementAt, reaches } from "./hit-test.js";

/** What the next click is meant for. @type {Element[]} */
let aimedAt = [];
/** @type {{ instead: string | null, slipped: boolean }} */
let lastPress = { instead: null, slipped: false };

/** @param {Element[]} handles */
export function aimAt(handles) {
  aimedAt = handles;
  lastPress = { instead: null, slipped: false };
  addEventListener("pointerdown", checkPress, { capture: true, once: true });
  addEventListener("pointerup", checkRelease, { capture: true, once: true });
}

/** What took the press in place of its target, and whether the target moved before the release. */
export function pressOutcome() {
  return lastPress;
}

/** @param {PointerEvent} event */
function checkPress(event) {
  const hit = targetOf(event);
  const present = aimedAt.filter((handle) => handle.isConnected);
  if (!hit || present.length === 0 || present.some((handle) => reaches(hit, handle))) return;
  lastPress.instead = describeHit(hit);
}

/** @param {PointerEvent} event */
function checkRelease({ x, y }) {
  const drawn = aimedAt.filter((handle) => handle.checkVisibility());
  const hit = elementAt({ x, y });
  const isUnderMouse = (/** @type {Element} */ handle) => {
    const { left, right, top, bottom } = handle.getBoundingClientRect();
    return (hit && reaches(hit, handle)) || (left <= x && x <= right && top <= y && y <= bottom);
  };
  lastPress.slipped = drawn.length > 0 && !drawn.some(isUnderMouse);
  aimedAt = [];
}

/**
 * The element that an event went to. What lies at its point may have changed since, on hovering.
 * @param {PointerEvent} event
 */
function targetOf(event) {
  const [target] = event.composedPath();
  if (!(target instanceof Element)) return null;
  // The path ends at the host of a closed shadow root.
  const shadow = shadowOf(target);
  return (shadow && elementAt(event, shadow)) ?? target;
}
