// @ts-check
// Reports what the page's pixels do not show. The page's own scripts cannot see or call any of it.

import { boundsOf } from "../../../../cdp/src/injected/dom.js";
import { watchPasswords } from "../../../../cdp/src/injected/passwords.js";
import { report } from "../../../../cdp/src/injected/report.js";
import { watchListeners } from "./listeners.js";
import { watchSuggestions } from "./suggestions.js";

/** @type {HTMLSelectElement | null} */
let lastSelect = null;

/** @param {boolean} inPanel The page is shown as a screencast, and not in a window of its own. */
export function watch(inPanel) {
  watchPasswords();
  watchListeners();
  if (window === top) {
    // A pop-up's first page of the same origin takes over its blank one's window, and this script.
    addEventListener("DOMContentLoaded", followTitle);
    if (document.readyState !== "loading") followTitle();
  }
  if (!inPanel) return;
  watchSuggestions();
  addEventListener("mouseover", reportCursor, true);
  addEventListener("mousedown", replaceSelectList, true);
  addEventListener("keydown", replaceSelectList, true);
}

export function openSelect() {
  return lastSelect;
}

function followTitle() {
  const send = () => report({ type: "title", title: document.title });
  send();
  if (!document.head) return;
  const changes = { subtree: true, childList: true, characterData: true };
  new MutationObserver(send).observe(document.head, changes);
}

/** @param {Event} event */
function reportCursor(event) {
  const [element] = event.composedPath();
  if (!event.isTrusted || !(element instanceof Element)) return;
  // The last of a list of cursors is always a keyword.
  const cursor = /[a-z-]+$/.exec(getComputedStyle(element).cursor)?.[0];
  report({ type: "cursor", cursor: cursor ?? "auto" });
}

/**
 * Chromium draws the list of a `<select>` in a window of its own, so the panel draws it instead.
 * @param {Event} event
 */
function replaceSelectList(event) {
  const [select] = event.composedPath();
  if (!event.isTrusted || !(select instanceof HTMLSelectElement) || !opensList(event)) return;
  const isInPage = getComputedStyle(select).appearance === "base-select";
  if (select.multiple || select.size > 1 || select.disabled || isInPage) return;
  const open = () => {
    if (event.defaultPrevented) return;
    event.preventDefault();
    select.focus();
    lastSelect = select;
    report({ type: "select", rect: boundsOf(select), options: [...select.options].map(listed) });
  };
  // After the page's own listeners, which may show a list of their own.
  select.addEventListener(event.type, open, { once: true });
}

/** @param {Event} event */
function opensList(event) {
  if (!(event instanceof KeyboardEvent)) return event instanceof MouseEvent && event.button === 0;
  return [" ", "Enter", "F4"].includes(event.key) || (event.altKey && event.key === "ArrowDown");
}

/** @param {HTMLOptionElement} option */
function listed(option) {
  return {
    label: option.label,
    group: option.closest("optgroup")?.label ?? null,
    selected: option.selected,
    disabled: option.matches(":disabled"),
    hidden: [option, option.closest("optgroup")].some(
      (element) => element && getComputedStyle(element).display === "none",
    ),
  };
}
