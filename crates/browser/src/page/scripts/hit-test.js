// @ts-check
// Finds the point at which the mouse reaches an element, or says what is in the way.

import {
  ancestry,
  boundsOf,
  contentCorner,
  holds,
  isDisabled,
  isVisible,
  labelsOf,
  nextFrame,
  shorten,
  tagOf,
  textOf,
} from "../../../../cdp/src/injected/dom.js";
import { aimAt } from "./presses.js";
import { codeEditorOf } from "./editors.js";
import { controlRole, describe } from "../../../../cdp/src/injected/roles.js";
import { shadowOf } from "../../../../cdp/src/injected/shadows.js";

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {Point & { width: number, height: number }} Rect */
/** @typedef {{ point: Point, rect: Rect } | { obstacle: string }} HitTest */

/** The middle is tried first. The rest find the free part of something that is partly covered. */
const SAMPLE_POINTS = /** @type {const} */ ([
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
]);

const GRID = [0.5, 0.35, 0.65, 0.2, 0.8, 0.1, 0.9, 0, 1];
/** The pixels by which a wrapper may differ from the one control in it. */
const SLACK = 8;
/** A field that is no larger only takes the keys, for a widget that draws itself. */
const MAX_SPECK = 4;

/**
 * @param {Element} element
 * @param {{ enabled: boolean, itself: boolean }} needs
 * @param {Point | null} offset The one point to try, from the element's corner.
 * @returns {Promise<HitTest>}
 */
export async function hitTest(element, needs, offset) {
  if (!element.isConnected) return { obstacle: "has left the page" };
  if (needs.enabled && isDisabled(element)) return { obstacle: "is disabled" };
  const face = faceOf(element);
  // A styled checkbox is hidden, and its label stands in for it.
  const handles = [element, ...labelsOf(element), ...face].filter(isVisible);
  if (await isMoving(element)) return { obstacle: "keeps moving" };
  aimAt(handles);
  if (offset && isVisible(element)) return givenPoint(element, offset);
  const isToggle = element.matches("[type=checkbox], [type=radio]");
  /** @type {HitTest | undefined} */
  let blocked;
  for (const handle of isToggle ? handles : [...face, element]) {
    if (!isVisible(handle)) continue;
    const find = () => (needs.itself ? ownPoint : freePoint)(handle, handles);
    let found = find();
    if ("obstacle" in found || window !== top) {
      const block = "obstacle" in found ? "center" : "nearest";
      handle.scrollIntoView({ block, inline: block, behavior: "instant" });
      found = find();
    }
    if ("point" in found) return found;
    blocked ??= found;
  }
  return blocked ?? { obstacle: "is not visible" };
}

/**
 * The widget that is drawn for a field which is itself out of sight, if it is such a field.
 * @param {Element} element
 */
function faceOf(element) {
  const editor = codeEditorOf(element);
  if (editor?.input === element) return [editor.frame];
  const isSpeck = (/** @type {Element} */ it) =>
    Math.min(boundsOf(it).width, boundsOf(it).height) <= MAX_SPECK;
  const takesKeys = element.matches("textarea, input[role=combobox], input[aria-autocomplete]");
  if (!takesKeys || !element.checkVisibility() || !isSpeck(element)) return [];
  const face = [...ancestry(element)].slice(1, 4).find((outer) => !isSpeck(outer));
  return face && face !== document.body ? [face] : [];
}

/**
 * Names the control that a hit element is a part of, or else that element.
 * @param {Element} hit
 */
export function describeHit(hit) {
  if (hit.matches("html, body")) return "the page's empty background";
  const control = [...ancestry(hit)].find(controlRole);
  return describe(control ?? hit) + (control && isDisabled(control) ? ", which is disabled," : "");
}

/**
 * Whether the mouse reaches some part of an element as the page stands.
 * @param {Element} element
 */
export function isOnTop(element) {
  return "point" in freePoint(element, [element]);
}

/** @param {Element} element */
async function isMoving(element) {
  const isOnItsWay = (/** @type {Animation} */ animation) =>
    animation.playState === "running" && animation.effect?.getComputedTiming().endTime !== Infinity;
  if (![...ancestry(element)].some((outer) => outer.getAnimations().some(isOnItsWay))) return false;
  const place = () => JSON.stringify(element.getBoundingClientRect());
  const before = place();
  // An animation that has just begun stands still for its first frame.
  await nextFrame();
  await nextFrame();
  return place() !== before;
}

/**
 * @param {Element} handle
 * @param {Element[]} accepted What may lie on top of it.
 * @returns {HitTest}
 */
function freePoint(handle, accepted) {
  let obstacle;
  // A link that wraps has a box on each line.
  for (const box of handle.getClientRects()) {
    for (const [across, down] of SAMPLE_POINTS) {
      const point = { x: box.x + box.width * across, y: box.y + box.height * down };
      const hit = elementAt(point);
      if (hit && accepted.some((element) => reaches(hit, element))) {
        return { point, rect: boundsOf(handle) };
      }
      obstacle ??= hit ? inTheWay(hit, handle) : undefined;
    }
  }
  // A ring or a slice leaves most of its box to other shapes.
  for (const point of handle instanceof SVGElement ? gridOver(handle) : []) {
    const hit = elementAt(point);
    if (hit && reaches(hit, handle)) return { point, rect: boundsOf(handle) };
  }
  return { obstacle: obstacle ?? "lies outside the viewport" };
}

/**
 * Where a mouse event's `offsetX` and `offsetY` count from.
 * @param {Element} element
 */
export function paddingCorner(element) {
  const { x, y } = boundsOf(element);
  return { x: x + element.clientLeft, y: y + element.clientTop };
}

/**
 * @param {Element} element
 * @param {Point} offset
 * @returns {HitTest}
 */
function givenPoint(element, offset) {
  const { width, height } = boundsOf(element);
  if (offset.x < 0 || offset.y < 0 || offset.x > width || offset.y > height) {
    const size = `${Math.round(width)}×${Math.round(height)}`;
    return { obstacle: `measures ${size} px, and so has no point ${offset.x},${offset.y}` };
  }
  const look = () => {
    const { x, y } = paddingCorner(element);
    const point = { x: x + offset.x, y: y + offset.y };
    const hit = elementAt(point);
    return { point, hit, isFree: hit !== null && reaches(hit, element) };
  };
  if (!look().isFree) {
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  }
  // The element may be larger than the pane that shows it.
  for (const pane of [...ancestry(element)].slice(1)) {
    const { point, isFree } = look();
    if (isFree) break;
    const view = pane === document.scrollingElement ? { x: 0, y: 0 } : boundsOf(pane);
    const left = point.x - view.x - pane.clientWidth / 2;
    const top = point.y - view.y - pane.clientHeight / 2;
    pane.scrollBy({ left, top, behavior: "instant" });
  }
  const { point, hit, isFree } = look();
  if (isFree) return { point, rect: boundsOf(element) };
  return { obstacle: hit ? inTheWay(hit, element) : "lies outside the viewport" };
}

/**
 * A spot at which a click presses the element, and nothing that lies in it.
 * @param {Element} handle
 * @param {Element[]} accepted
 * @returns {HitTest}
 */
function ownPoint(handle, accepted) {
  const usual = freePoint(handle, accepted);
  if (!("point" in usual)) return usual;
  /** @param {Element} hit */
  const controlAt = (hit) =>
    [...ancestry(hit)].find((it) => !accepted.includes(it) && holds(handle, it) && isOperable(it));
  const spots = [usual.point, ...gridOver(handle)].flatMap((point) => {
    const hit = elementAt(point);
    return hit && accepted.some((it) => reaches(hit, it)) ? [{ point, hit }] : [];
  });
  const passive = spots.filter(({ hit }) => !controlAt(hit));
  // Any child of a container may have a listener, while a control's children are its face.
  const isWhole = controlRole(handle) || handle.matches("label, svg");
  const spot = passive.find(({ hit }) => isWhole || hit === handle) ?? passive[0];
  if (spot) return { ...usual, point: spot.point };
  const [control, ...others] = new Set(spots.map(({ hit }) => controlAt(hit)));
  const onlyWraps = control && others.length === 0 && hasSameBounds(control, handle);
  return onlyWraps ? usual : { obstacle: "has no spot that is free of the controls in it" };
}

/** @param {Element} element */
function isOperable(element) {
  return controlRole(element) !== null || element.matches("label, iframe, [onclick]");
}

/**
 * @param {Element} one
 * @param {Element} other
 */
function hasSameBounds(one, other) {
  const [a, b] = [boundsOf(one), boundsOf(other)];
  return Math.abs(a.width - b.width) < SLACK && Math.abs(a.height - b.height) < SLACK;
}

/**
 * Points all over the part that is in view, up to its edges.
 * @param {Element} element
 */
function gridOver(element) {
  const steps = (/** @type {number} */ from, /** @type {number} */ to) =>
    GRID.map((share) => from + 1 + (to - from - 2) * share);
  return [...element.getClientRects()].flatMap((box) => {
    const columns = steps(Math.max(box.left, 0), Math.min(box.right, innerWidth));
    const rows = steps(Math.max(box.top, 0), Math.min(box.bottom, innerHeight));
    return rows.flatMap((y) => columns.map((x) => ({ x, y })));
  });
}

/**
 * @param {Element} hit
 * @param {Element} element
 */
export function reaches(hit, element) {
  // Over text that was slotted into a shadow root, the hit is that root's host.
  const root = element.getRootNode();
  return holds(element, hit) || (root instanceof ShadowRoot && root.host === hit);
}

/**
 * @param {Point} point
 * @param {Document | ShadowRoot} root
 * @returns {Element | null}
 */
export function elementAt(point, root = document) {
  const hit = root.elementFromPoint(point.x, point.y);
  if (!hit || hit.getRootNode() !== root) return null;
  const shadow = shadowOf(hit);
  return (shadow && elementAt(point, shadow)) ?? hit;
}

/**
 * @param {Element} hit
 * @param {Element} element
 */
function inTheWay(hit, element) {
  const layers = [...ancestry(hit)].filter((layer) => !holds(layer, element));
  const cover = layers.at(-1) ?? document.querySelector(":modal");
  if (!cover) return `takes no pointer events, which go to ${tagOf(hit)}`;
  const text = shorten(textOf(cover, 80), 80);
  const part = layers.length > 1 ? `${tagOf(hit)} in ` : "";
  return `is covered by ${part}${tagOf(cover)}${text ? ` "${text}"` : ""}`;
}

/**
 * Carries a hit test's result from inside a frame out into this document.
 * @param {HTMLElement} frame
 * @param {{ point: Point, rect: Rect }} inner
 * @returns {HitTest}
 */
export function hitTestThrough(frame, inner) {
  const corner = contentCorner(frame);
  const { scale } = corner;
  const carry = (/** @type {Point} */ { x, y }) => ({
    x: corner.x + x * scale,
    y: corner.y + y * scale,
  });
  const point = carry(inner.point);
  const hit = elementAt(point);
  if (!hit) {
    // Scrolling in a frame does not always reach the frames around it.
    const [left, top] = [point.x - innerWidth / 2, point.y - innerHeight / 2];
    scrollBy({ left, top, behavior: "instant" });
    return { obstacle: "lies outside the viewport" };
  }
  if (hit !== frame) return { obstacle: inTheWay(hit, frame) };
  const size = { width: inner.rect.width * scale, height: inner.rect.height * scale };
  return { point, rect: { ...carry(inner.rect), ...size } };
}

/** @param {Element} element */
export function isHovered(element) {
  // In a page with no doctype, `:hover` by itself matches only links.
  const isUnderMouse = (/** @type {Element} */ it) => it.matches(":nth-child(n):hover");
  return [element, ...labelsOf(element)].some(isUnderMouse);
}
