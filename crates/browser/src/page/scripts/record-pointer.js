// @ts-check
// Records clicks, drags and scrolls. A click counts from its press, since a menu that opens then
// can send the rest of it elsewhere.

import { ancestry, holds, isDisabled, isVisible } from "../../../../cdp/src/injected/dom.js";
import { controlRole, isEditor, isField } from "../../../../cdp/src/injected/roles.js";
import { heldModifiersOf, reportHoversTo, reportStep } from "./record.js";
import { stepTargetOf } from "./targets.js";

/** @typedef {import("./record.js").RecordedStep} RecordedStep */
/**
 * @typedef {object} Press
 * @property {Element} element
 * @property {RecordedStep} step
 * @property {MouseEvent} start
 * @property {MouseEvent} last
 * @property {[number, number]} position
 * @property {Map<Element, DOMRect>} [layout] The page before the drag moved anything.
 * @property {boolean} [isNativeDrag]
 */

const BUTTON_NAMES = [undefined, "middle", "right"];
/** A hand moves a few pixels during a click, and more on a button that it is about to leave. */
const MIN_DRAG = 8;
const MIN_BUTTON_DRAG = 24;
/** On a smaller picture, such as an icon, the place of a click means nothing. */
const MIN_SURFACE = 48;
const MAX_LAID_OUT = 5000;
const SCROLL_FOLLOWS_MS = 1000;

/** @type {Press | null} */
let currentPress = null;
/** The steps of the last two presses. @type {RecordedStep[]} */
let recentClicks = [];
/** Until then a scroll is the user's, and not one by a script. */
let scrollsByHandUntil = 0;
const namedScrollers = /** @type {WeakMap<Element, object>} */ (new WeakMap());

export function recordPointer() {
  /** @type {<Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => void) => void} */
  const listen = (type, listener) =>
    addEventListener(type, (event) => event.isTrusted && listener(event), {
      capture: true,
      passive: true,
    });
  listen("pointerdown", recordPress);
  listen("pointermove", followPress);
  listen("dragenter", followPress);
  listen("dragover", followPress);
  listen("pointerup", (event) => endPress(event));
  listen("drop", (event) => endPress(event));
  listen("dragend", () => currentPress && endPress(currentPress.last));
  listen("dragstart", () => currentPress && (currentPress.isNativeDrag = true));
  listen("pointercancel", cancelPress);
  listen("mouseup", recordRepeat);
  listen("wheel", () => (scrollsByHandUntil = performance.now() + SCROLL_FOLLOWS_MS));
  listen("keydown", () => (scrollsByHandUntil = 0));
  listen("scroll", recordScroll);
}

/** @param {Element[]} path */
function pressedIn(path) {
  const isOperated = (/** @type {Element} */ it) => controlRole(it) || it.matches("label");
  const isDrawn = (/** @type {Element} */ it) => it instanceof HTMLElement || it.matches("svg");
  const element = path.find(isOperated) ?? path.find(isDrawn);
  const control = element instanceof HTMLLabelElement ? element.control : null;
  return control && isVisible(control) ? control : element;
}

/** @param {PointerEvent} event */
function recordPress(event) {
  const path = event.composedPath().filter((node) => node instanceof Element);
  const element = pressedIn(path);
  [currentPress, scrollsByHandUntil] = [null, 0];
  if (!element || !path[0] || event.button > 2) return;
  if (isOnScrollbar(path[0], event)) {
    scrollsByHandUntil = Infinity;
    return;
  }
  reportHoversTo(element);
  // The choice in a `<select>` is a step of its own.
  if (!isVisible(element) || isDisabled(element) || element.matches("select")) return;
  const position = fractionsOf(event, element.getBoundingClientRect());
  const step = {
    action: "click",
    ...stepTargetOf(element),
    position: isSurface(element) ? position : undefined,
    button: BUTTON_NAMES[event.button],
    key: heldModifiersOf(event).join("+") || undefined,
  };
  currentPress = { element, step, position, start: event, last: event };
  recentClicks = [...recentClicks.slice(-1), step];
  reportStep(step);
}

/**
 * @param {Element} element
 * @param {MouseEvent} event
 */
function isOnScrollbar(element, { clientX, clientY, offsetX, offsetY }) {
  const { clientWidth, clientHeight, scrollWidth, scrollHeight } = element;
  const isPage = element === document.documentElement;
  const [x, y] = isPage ? [clientX, clientY] : [offsetX, offsetY];
  const isPastSide = scrollHeight > clientHeight && x > clientWidth;
  const isPastBottom = scrollWidth > clientWidth && y > clientHeight;
  const mayScroll = isPage || /auto|scroll/.test(getComputedStyle(element).overflow);
  return mayScroll && (isPastSide || isPastBottom);
}

/**
 * Whether it matters where the element is clicked, as on a map, a slider's track or an editor.
 * @param {Element} element
 */
function isSurface(element) {
  const { width, height } = element.getBoundingClientRect();
  if (Math.max(width, height) < MIN_SURFACE) return false;
  if (isEditor(element) || element.matches("canvas, svg, video")) return true;
  const isBare = !element.textContent?.trim() && !element.querySelector("a, button, input");
  return isBare && !controlRole(element);
}

/**
 * @param {MouseEvent} event
 * @param {DOMRect} box
 * @returns {[number, number]}
 */
function fractionsOf({ clientX, clientY }, box) {
  const rounded = (/** @type {number} */ share) =>
    Math.round(Math.min(Math.max(share || 0, 0), 1) * 1000) / 1000;
  return [rounded((clientX - box.x) / box.width), rounded((clientY - box.y) / box.height)];
}

/** @param {MouseEvent} event */
function recordRepeat({ detail, button }) {
  if (scrollsByHandUntil === Infinity) scrollsByHandUntil = performance.now() + SCROLL_FOLLOWS_MS;
  const [first, second] = recentClicks;
  // A fourth click is a step of its own again.
  if (button !== 0 || !first || !second || detail !== Number(first.count ?? 1) + 1 || detail > 3) {
    return;
  }
  recentClicks = [{ ...first, count: detail }];
  reportStep({ ...first, count: detail }, ["click", "click"]);
}

/** @param {MouseEvent} event */
function followPress(event) {
  if (!currentPress) return;
  currentPress.last = event;
  currentPress.layout ??= presentLayout();
}

function presentLayout() {
  const elements = [...document.querySelectorAll("body, body :not(svg *)")].slice(0, MAX_LAID_OUT);
  return new Map(elements.filter(isVisible).map((it) => [it, it.getBoundingClientRect()]));
}

/** The browser takes a touch over for scrolling, and a native drag for itself. */
function cancelPress() {
  if (!currentPress || currentPress.isNativeDrag) return;
  currentPress = null;
  scrollsByHandUntil = Infinity;
  reportStep(null, ["click"]);
}

/** @param {MouseEvent} end */
function endPress(end) {
  const press = currentPress;
  currentPress = null;
  if (!press || press.start.button !== 0) return;
  const { element, start, step, position, layout = presentLayout() } = press;
  const distance = Math.hypot(end.clientX - start.clientX, end.clientY - start.clientY);
  if (distance < (element.matches("a, button") ? MIN_BUTTON_DRAG : MIN_DRAG)) return;
  // A field's value is recorded, however it came about.
  if (isField(element) && !isEditor(element)) return;
  recentClicks = [];
  const released = pressedIn(end.composedPath().filter((node) => node instanceof Element));
  if (released?.matches("[role=option], [role^=menuitem]") && element.matches("[aria-expanded]")) {
    return reportStep({ action: "click", ...stepTargetOf(released) });
  }
  const [destination, box] = destinationOf(element, end, layout);
  const named = targetIn(destination === element ? step : stepTargetOf(destination));
  const to = { ...named, position: fractionsOf(end, box) };
  reportStep({ ...step, action: "drag", position, to }, ["click"]);
}

/** @param {Record<string, unknown>} step */
function targetIn({ role, name, selector, within, hasText }) {
  return { role, name, selector, within, hasText };
}

/**
 * What lay at the end of a drag when it began, which is where a replay has to aim.
 * @param {Element} source
 * @param {MouseEvent} end
 * @param {Map<Element, DOMRect>} layout
 * @returns {[Element, DOMRect]}
 */
function destinationOf(source, { clientX: x, clientY: y }, layout) {
  const under = [...layout].filter(
    ([element, box]) =>
      x >= box.left && x <= box.right && y >= box.top && y <= box.bottom && isVisible(element),
  );
  // A dialog covers things that lie at the same point, so kin of the source come first.
  const around = [...ancestry(source)].find((it) => under.some(([element]) => element === it));
  const kin = under.filter(
    ([it]) => holds(around ?? it, it) && (it === source || !holds(source, it)),
  );
  kin.sort(([, a], [, b]) => a.width * a.height - b.width * b.height);
  const page = document.documentElement;
  return kin[0] ?? [page, page.getBoundingClientRect()];
}

/** @param {Event} event */
function recordScroll({ target }) {
  if (performance.now() > scrollsByHandUntil || (target === document && window !== top)) return;
  const pane = target instanceof Element ? target : null;
  if (pane && isField(pane)) return;
  const { scrollLeft, scrollTop } = pane ?? document.scrollingElement ?? document.documentElement;
  // A pane is named once, since its text changes as it scrolls.
  if (pane && !namedScrollers.has(pane)) namedScrollers.set(pane, stepTargetOf(pane, false));
  const offset = [scrollLeft, scrollTop].map(Math.round);
  reportStep({ action: "scroll", ...(pane && namedScrollers.get(pane)), offset });
}
