// @ts-check
// How the page loaded, and the accessibility problems that can be told without a user.

import {
  isVisible,
  rootsUnder,
  shorten,
  squeeze,
  tagOf,
} from "../../../../cdp/src/injected/dom.js";
import { controlRole, nameOf, statedName } from "../../../../cdp/src/injected/roles.js";

const MAX_ELEMENTS = 10_000;
const MAX_EXAMPLES = 3;

export function audit() {
  /** @type {Map<string, string[]>} */
  const found = new Map();
  const note = (/** @type {string} */ problem, /** @type {string} */ example) => {
    const examples = found.get(problem) ?? [];
    examples.push(example);
    found.set(problem, examples);
  };
  if (!document.title) note("The page has no title", "<head>");
  if (!document.documentElement.lang) note("The page names no language", "<html>");

  const all = [...rootsUnder(document)].flatMap((root) => [...root.querySelectorAll("*")]);
  let headingLevel = 0;
  for (const element of all.slice(0, MAX_ELEMENTS).filter(isVisible)) {
    for (const [problem, example] of problemsOf(element)) note(problem, example);
    const level = Number(/^h([1-6])$/.exec(element.localName)?.[1] ?? headingLevel);
    if (headingLevel > 0 && level > headingLevel + 1) note("Heading skips a level", tagOf(element));
    headingLevel = level;
  }

  const accessibility = [...found].map(
    ([problem, examples]) =>
      `${problem} (${examples.length}): ${examples.slice(0, MAX_EXAMPLES).join(", ")}`,
  );
  const timing = /** @type {PerformanceNavigationTiming | undefined} */ (
    performance.getEntriesByType("navigation")[0]
  );
  return { accessibility, elements: all.length, loadMs: timing?.loadEventEnd ?? 0 };
}

/**
 * @param {Element} element
 * @returns {Generator<[string, string]>}
 */
function* problemsOf(element) {
  if (element.closest("[aria-hidden=true]")) return;
  if (element instanceof HTMLImageElement && !element.hasAttribute("alt") && !statedName(element)) {
    yield ["Image has no alt text", shorten(element.getAttribute("src") ?? "<img>", 80)];
  }
  const role = controlRole(element);
  if (role && !nameOf(element)) yield [`A ${role} has no label or name`, tagOf(element)];
  if (!role && element.hasAttribute("onclick") && !element.hasAttribute("tabindex")) {
    yield ["Clickable, and out of the keyboard's reach", tagOf(element)];
  }
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  if (element.id && root.getElementById(element.id) !== element) {
    yield ["Id is used twice", tagOf(element)];
  }
  const ownText = [...element.childNodes].map((node) => (node instanceof Text ? node.data : ""));
  const text = squeeze(ownText.join(""));
  if (text && !element.closest(":disabled") && hasLowContrast(element)) {
    yield ["Text has too little contrast", JSON.stringify(shorten(text, 40))];
  }
}

/**
 * Contrast is rated by WCAG level AA, and only for plain, opaque colours.
 * @param {Element} element
 */
function hasLowContrast(element) {
  const style = getComputedStyle(element);
  const [text, behind] = [luminance(style.color), luminance(backgroundOf(element))];
  if (text === null || behind === null) return false;
  const ratio = (Math.max(text, behind) + 0.05) / (Math.min(text, behind) + 0.05);
  const isLarge = parseFloat(style.fontSize) >= (Number(style.fontWeight) >= 700 ? 18.66 : 24);
  return ratio < (isLarge ? 3 : 4.5);
}

/**
 * @param {Element | null} element
 * @returns {string}
 */
function backgroundOf(element) {
  if (!element) return "rgb(255, 255, 255)";
  const { backgroundColor, backgroundImage, colorScheme } = getComputedStyle(element);
  if (backgroundImage !== "none") return "unknown";
  if (backgroundColor !== "rgba(0, 0, 0, 0)") return backgroundColor;
  return colorScheme === "dark" && !element.parentElement
    ? "unknown"
    : backgroundOf(element.parentElement);
}

/** @param {string} colour */
function luminance(colour) {
  const channels = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(colour)?.slice(1);
  if (!channels) return null;
  const [red = 0, green = 0, blue = 0] = channels.map((channel) => {
    const value = Number(channel) / 255;
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}
