// @ts-check
// Describes an element in bounded words. Runs in the isolated world.

import { shorten, textOf } from "../../../cdp/src/injected/dom.js";
import { controlRole, isField, nameOf } from "../../../cdp/src/injected/roles.js";
import { isStable, selectorOf } from "../../../cdp/src/injected/selectors.js";

const MAX_TEXT = 200;
const MAX_ATTRIBUTE = 160;
const MAX_HTML = 2000;
/** With utility classes, the picked element's class list is its style, so that is given whole. */
const MAX_CLASSES = 4000;
const VOID_TAGS = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;

/** The styles that a pick lists, each with the value that is not worth telling. */
const KEY_STYLES = {
  display: "",
  position: "static",
  color: "",
  "background-color": "rgba(0, 0, 0, 0)",
  "font-family": "",
  "font-size": "",
  "font-weight": "400",
  "line-height": "normal",
  "text-align": "start",
  padding: "0px",
  margin: "0px",
  "border-width": "0px",
  "border-radius": "0px",
  gap: "normal",
  "flex-direction": "row",
  "justify-content": "normal",
  "align-items": "normal",
  "grid-template-columns": "none",
  overflow: "visible",
  opacity: "1",
  "z-index": "auto",
  visibility: "visible",
  "pointer-events": "auto",
};

/**
 * @param {Element} element
 * @returns {string} For a field, its label and never what was typed.
 */
function wordsOf(element) {
  const shown = isField(element) ? "" : textOf(element, MAX_TEXT);
  return shorten(shown || nameOf(element), MAX_TEXT);
}

/**
 * @param {Element} element
 * @returns {string}
 */
function roleOf(element) {
  const byTag = element.matches("h1, h2, h3, h4, h5, h6") ? "heading" : element.localName;
  return controlRole(element) ?? /^[a-z]+/.exec(element.role ?? "")?.[0] ?? byTag;
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isPushButton(element) {
  return element.matches("input:is([type=submit], [type=button], [type=reset])");
}

/**
 * @this {Element}
 * @returns {string}
 */
export function selector() {
  return selectorOf(this);
}

/**
 * @param {Element} element
 * @param {number} maxClasses
 * @returns {string}
 */
function startTag(element, maxClasses) {
  // React copies what is typed into the attribute, and a revealed password is a text field.
  const hidesValue = element.matches("input:not([type=checkbox], [type=radio])");
  const attributes = [...element.attributes]
    .filter(({ name }) => name !== "value" || !hidesValue || isPushButton(element))
    .map(({ name, value }) => {
      const limit = name === "class" ? maxClasses : MAX_ATTRIBUTE;
      const quoted = shorten(value, limit).replaceAll('"', "&quot;");
      return value ? ` ${name}="${quoted}"` : ` ${name}`;
    });
  return `<${element.localName}${attributes.join("")}>`;
}

/**
 * @param {Node} node
 * @param {number} room
 * @param {number} maxClasses
 * @returns {string} Past `room`, an ellipsis stands for the rest.
 */
function htmlOf(node, room, maxClasses = MAX_ATTRIBUTE) {
  if (node instanceof Text) {
    const text = shorten(node.data.replace(/\s+/g, " "), Math.min(room, MAX_TEXT));
    return text.replaceAll("<", "&lt;");
  }
  if (!(node instanceof Element)) return "";
  let html = shorten(startTag(node, maxClasses), room);
  if (VOID_TAGS.test(node.localName)) return html;
  const end = `</${node.localName}>`;
  const isOpaque = node.matches("script, style, svg, textarea");
  for (const child of node.childNodes) {
    const left = room - html.length - end.length;
    if (isOpaque || left <= 0) return `${html}…${end}`;
    html += htmlOf(child, left);
  }
  return html + end;
}

/**
 * @this {Element}
 * @returns {{ bounds: object, element: string, text: string } | null} Null once it has left the page.
 */
export function brief() {
  if (!this.isConnected) return null;
  const { x, y, width, height } = this.getBoundingClientRect();
  const className = [...this.classList].find(isStable);
  const suffix = isStable(this.id) ? `#${this.id}` : className ? `.${className}` : "";
  return { bounds: { x, y, width, height }, element: this.localName + suffix, text: wordsOf(this) };
}

/**
 * @this {Element}
 * @returns {{ url: string, role: string, html: string, styles: { property: string, value: string }[] }}
 */
export function details() {
  const computed = getComputedStyle(this);
  const styles = Object.entries(KEY_STYLES).flatMap(([property, usual]) => {
    const value = shorten(computed.getPropertyValue(property), MAX_ATTRIBUTE);
    return value && value !== usual ? [{ property, value }] : [];
  });
  const classLength = Math.min(this.classList.value.length, MAX_CLASSES);
  return {
    url: shorten(location.href, MAX_HTML),
    role: roleOf(this),
    html: htmlOf(this, MAX_HTML + classLength, MAX_CLASSES),
    styles,
  };
}
