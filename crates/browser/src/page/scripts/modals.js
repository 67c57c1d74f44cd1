// @ts-check
// What a modal dialog, `inert` and `aria-hidden` take out of the user's reach.

import { ancestry, holds, isVisible, rootsUnder } from "../../../../cdp/src/injected/dom.js";
import { elementAt, isOnTop } from "./hit-test.js";

/** The modal dialog in front. A closed one often stays in the page, transparent or out of view. */
export function openModal() {
  const stated = ":modal, [aria-modal=true]";
  const all = [...rootsUnder(document)].flatMap((root) => [...root.querySelectorAll(stated)]);
  const open = all.filter((dialog) => boxesOf(dialog).some(isShownInView) && !isInert(dialog));
  const inFront = open.findLast((dialog) => boxesOf(dialog).some(isOnTop));
  return inFront ?? open.findLast((dialog) => !isAriaHidden(dialog)) ?? null;
}

/**
 * A dialog whose parts are all fixed in place has no size of its own.
 * @param {Element} dialog
 */
function boxesOf(dialog) {
  return isVisible(dialog) ? [dialog] : [...dialog.children];
}

/** @param {Element} element */
function isShownInView(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const isInView = right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
  return isInView && isVisible(element) && element.checkVisibility({ opacityProperty: true });
}

/** @param {Element} element */
function isInert(element) {
  return element.closest("[inert]") !== null && !element.matches(":modal");
}

/** @param {Element} element */
function isAriaHidden(element) {
  return element.closest("[aria-hidden=true]") !== null;
}

/** A layer over the whole viewport, as the backdrop of a dialog that has no role. */
function backdrop() {
  const corner = elementAt({ x: 1, y: innerHeight - 2 });
  const fillsView = (/** @type {Element} */ layer) => {
    const { width, height } = layer.getBoundingClientRect();
    const isWhole = width >= innerWidth * 0.95 && height >= innerHeight * 0.95;
    return isWhole && getComputedStyle(layer).position === "fixed";
  };
  return (corner && [...ancestry(corner)].find(fillsView)) ?? null;
}

/**
 * The first of some visible elements that the user can get at, or else the first.
 * @param {Element[]} elements
 */
export function firstInReach(elements) {
  if (elements.length < 2) return elements[0];
  const front = openModal() ?? backdrop();
  const live = elements.filter((element) => !isInert(element) && !isAriaHidden(element));
  const inFront = front && live.find((element) => holds(front, element) || isOnTop(element));
  return inFront ?? live[0] ?? elements[0];
}
