// @ts-check
// What became of a click. The page can change after the hit test, as when the mouse's arrival opens
// a menu, or when leaving a field shows a message that pushes a button down.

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
function checkPress({ x, y }) {
  const hit = elementAt({ x, y });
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
