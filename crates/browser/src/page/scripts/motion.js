// @ts-check
// Scrolling, and telling when the page has stopped changing.

import { ancestry, nextFrame } from "../../../../cdp/src/injected/dom.js";

/** A page that never stops changing is not waited for longer. */
const MAX_UNSTABLE_MS = 300;

/** Resolves after the first frame in which the document did not change. */
export async function waitUntilStable() {
  let changed;
  const observer = new MutationObserver(() => (changed = true));
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  const deadline = performance.now() + MAX_UNSTABLE_MS;
  do {
    changed = false;
    await nextFrame();
  } while (changed && performance.now() < deadline);
  observer.disconnect();
}

/** @param {Element} element */
function scrolls(element) {
  const hasMore =
    element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
  return hasMore && /auto|scroll/.test(getComputedStyle(element).overflow);
}

/**
 * What a wheel over this element would move. With no element: the page, or else the pane in its
 * middle.
 * @param {Element | null} element
 */
export function scrollerOf(element) {
  const page = document.scrollingElement ?? document.documentElement;
  if (!element && page.scrollHeight > page.clientHeight) return page;
  const start = element ?? document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  const panes = start ? [...ancestry(start)] : [];
  return panes.find((pane) => pane !== document.body && scrolls(pane)) ?? page;
}

/**
 * How far a scroller has moved, and a point over it for the wheel.
 * @param {Element} scroller
 */
export function scrollState(scroller) {
  const { scrollTop, scrollHeight, scrollLeft, scrollWidth, clientWidth, clientHeight } = scroller;
  const isPage = scroller === document.scrollingElement;
  const corner = isPage ? { x: 0, y: 0 } : scroller.getBoundingClientRect();
  // At the page's edge, no pane in it takes the wheel.
  const x = isPage ? 1 : corner.x + clientWidth / 2;
  const y = (Math.max(corner.y, 0) + Math.min(corner.y + clientHeight, innerHeight)) / 2;
  const isRightToLeft = getComputedStyle(scroller).direction === "rtl";
  return {
    point: { x, y },
    top: scrollTop,
    end: scrollHeight - clientHeight,
    left: scrollLeft,
    leftEnd: isRightToLeft ? clientWidth - scrollWidth : 0,
    rightEnd: isRightToLeft ? 0 : scrollWidth - clientWidth,
    width: clientWidth,
    height: clientHeight,
  };
}
