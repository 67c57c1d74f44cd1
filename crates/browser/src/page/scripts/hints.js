// @ts-check
// What tells an element with no name from its neighbours: an icon's name, a colour, a size.

import { boundsOf, shorten, squeeze } from "../../../../cdp/src/injected/dom.js";
import { isField } from "../../../../cdp/src/injected/roles.js";
import { isStable } from "../../../../cdp/src/injected/selectors.js";

export const SHAPES = "circle, ellipse, rect, polygon, polyline, line, path, text, image, use";
const MAX_HINT = 40;
/** A smaller `<svg>` is an icon. */
const MIN_DRAWING = 64;
const MIN_SHAPE = 3;
/** Classes that lay an element out, and say nothing of what it is. */
const UTILITY_CLASS =
  /[:[/]|^-?([mp][trblxyse]?|[whz]|size|text|bg|gap|items|justify|rounded|border|shrink)(-|$)|^(inline-)?(flex|block|grid)$|^(absolute|relative)$/;

/** @param {Element} element */
export function isDrawing(element) {
  if (!(element instanceof SVGSVGElement) || element.ownerSVGElement) return false;
  const { width, height } = boundsOf(element);
  return Math.min(width, height) >= MIN_DRAWING;
}

/** @param {Element} element */
export function isShape(element) {
  return element instanceof SVGGraphicsElement && element.matches(SHAPES);
}

/**
 * A shape that an animation has yet to unfold is a dot that nobody could point at.
 * @param {Element} shape
 */
export function isLargeEnough(shape) {
  const { width, height } = boundsOf(shape);
  return Math.max(width, height) >= MIN_SHAPE;
}

/**
 * Such as ` (trash)` or ` (#ff0000, 20×20)`, or nothing.
 * @param {Element} element
 * @param {boolean} isNamed
 */
export function hintOf(element, isNamed) {
  const hint = hintParts(element, isNamed).filter(Boolean).join(", ");
  return hint && ` (${hint})`;
}

/**
 * @param {Element} element
 * @param {boolean} isNamed
 */
function hintParts(element, isNamed) {
  if (element.matches("canvas") || isDrawing(element)) return [sizeOf(element)];
  if (isShape(element)) return shapeParts(/** @type {SVGGraphicsElement} */ (element));
  if (isNamed || element.matches("iframe, frame, video")) return [];
  if (isField(element)) return [[element.getAttribute("name") ?? "", element.id].find(isStable)];
  const icon = iconName(element);
  if (icon) return [icon];
  const colour = hexOf(getComputedStyle(element).backgroundColor);
  const isSwatch = colour && !element.firstElementChild;
  return [authorsName(element), ...(isSwatch ? [colour, sizeOf(element)] : [])];
}

/** @param {SVGGraphicsElement} shape */
function shapeParts(shape) {
  const { fill, stroke } = getComputedStyle(shape);
  const { x, y, width, height } = boundsOf(shape);
  const corner = boundsOf(shape.ownerSVGElement ?? shape);
  const middle = [x + width / 2 - corner.x, y + height / 2 - corner.y].map(Math.round);
  const colour = shape.matches("line") ? hexOf(stroke) : hexOf(fill) || hexOf(stroke);
  return [colour, `${sizeOf(shape)} around ${middle.join(",")}`];
}

/** @param {Element} element */
function sizeOf(element) {
  const { width, height } = boundsOf(element);
  return `${Math.round(width)}×${Math.round(height)}`;
}

/**
 * A computed colour as `#rrggbb`, and nothing for one that is not drawn.
 * @param {string} colour
 */
function hexOf(colour) {
  if (!colour.startsWith("rgb")) return /^(ok)?l(ab|ch)\(/.test(colour) ? colour : "";
  const [red = 0, green = 0, blue = 0, alpha = 1] = (colour.match(/[\d.]+/g) ?? []).map(Number);
  const pairs = [red, green, blue].map((part) => Math.round(part).toString(16).padStart(2, "0"));
  return alpha === 0 ? "" : `#${pairs.join("")}`;
}

/** @param {Element} element */
function iconName(element) {
  const inner = element.querySelector("svg, i, img, [class*=icon]");
  const icon = inner ?? element;
  const { content, backgroundImage } = getComputedStyle(icon);
  const address =
    icon.querySelector("use")?.href.baseVal ??
    icon.getAttribute("src") ??
    /url\("([^"]+)"\)/.exec(content + backgroundImage)?.[1];
  const file = address?.startsWith("data:") ? "" : address?.split("?")[0]?.split(/[/#]/).at(-1);
  // One picture may be a sheet of many icons, so the class counts too.
  const words = [inner || file ? authorsName(icon) : "", shorten(file ?? "", MAX_HINT)];
  return squeeze(words.join(" "));
}

/** @param {Element} element */
function authorsName(element) {
  const stated = ["data-icon", "data-testid", "id"].map((name) => element.getAttribute(name) ?? "");
  const classes = [...element.classList].filter((it) => isStable(it) && !UTILITY_CLASS.test(it));
  return shorten(stated.find(isStable) ?? classes.join(" "), MAX_HINT);
}
