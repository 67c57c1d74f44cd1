// @ts-check
// The text that is selected in the page.

import { isPassword } from "../../../../cdp/src/injected/passwords.js";
import { controlRole, isField } from "../../../../cdp/src/injected/roles.js";
import { focusedElement } from "./forms.js";

/** The selected text, as a copy would give it. */
export function selectedText() {
  const focused = focusedElement();
  const isElsewhere = !document.hasFocus() || focused instanceof HTMLIFrameElement;
  if (isElsewhere || (focused && isPassword(focused))) return "";
  return getSelection()?.toString() ?? "";
}

/**
 * Selects the first place at which an element has these words. Says whether there is one.
 * @param {Element} element
 * @param {string} words
 */
export function selectWords(element, words) {
  const mayOpenList =
    !isField(element) &&
    (controlRole(element) !== null || getComputedStyle(element).cursor === "pointer");
  if (words.trim() === "" || isPassword(element) || mayOpenList) return false;
  const literal = words.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(literal.replace(/\s+/g, "\\s+"));
  const isNative = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const found = pattern.exec(isNative ? element.value : element.textContent);
  if (!found || (isNative && element.selectionStart === null)) return false;
  const [start, end] = [found.index, found.index + found[0].length];
  if (element instanceof HTMLElement) element.focus();
  if (isNative) {
    element.setSelectionRange(start, end);
    return true;
  }
  const [first, last] = [placeOfLetter(element, start), placeOfLetter(element, end - 1)];
  getSelection()?.setBaseAndExtent(first.node, first.offset, last.node, last.offset + 1);
  return true;
}

/**
 * @param {Element} element
 * @param {number} index In the element's `textContent`.
 * @returns {{ node: Node, offset: number }}
 */
function placeOfLetter(element, index) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let offset = index;
  while (texts.nextNode() && offset >= (texts.currentNode.nodeValue ?? "").length) {
    offset -= (texts.currentNode.nodeValue ?? "").length;
  }
  return { node: texts.currentNode, offset };
}
