import type { ProofViewport } from "../api/protocol";
import { activeTab } from "../browser/model";
import { useBrowser } from "../browser/store";
import type { Pin } from "./store";

/** A phone and a tablet differ in width by more than this factor. */
const OTHER_DEVICE = 1.5;

export interface Conditions {
  viewport: ProofViewport;
  isDark: boolean;
}

/** A page without its query, and without a fragment that is no route. */
export function pageOf(url: string): string {
  if (!URL.canParse(url)) return url;
  const { host, hostname, pathname, hash } = new URL(url);
  // A dev server may come back on another port.
  const site = /^(localhost|127\.0\.0\.1|\[::1\])$/.test(hostname) ? "localhost" : host;
  return site + pathname + (/^#!?\/./.test(hash) ? hash.replace(/\?.*/, "") : "");
}

/** The panel's own width changes in passing, so only a choice of device counts as another layout. */
export function isSameLayout(one: ProofViewport, other: ProofViewport): boolean {
  const factor = Math.max(one.width, other.width) / Math.min(one.width, other.width);
  return one.mobile && other.mobile ? factor <= OTHER_DEVICE : !one.mobile && !other.mobile;
}

/** Whether an element can have only one value of a property under both conditions. */
export function allowsOneValue(property: string, one: Conditions, other: Conditions): boolean {
  if (property === "text") return true;
  if (property.endsWith("color")) return one.isDark === other.isDark;
  return isSameLayout(one.viewport, other.viewport);
}

/** Whether the panel shows a pin's page, in the layout and colour scheme that it was made for. */
export function isInView({ original }: Pin): boolean {
  const browser = useBrowser.getState();
  const { state } = browser;
  if (!state || !original || pageOf(activeTab(browser)?.url ?? "") !== pageOf(original.url)) {
    return false;
  }
  const isSameScheme = (state.emulation.scheme ?? null) === original.scheme;
  return isSameScheme && isSameLayout(state.viewport, original.viewport);
}

/** A header is the same element on every page, where one template's heading is not. */
export function isSameElement(one: Pin, other: Pin): boolean {
  if (!one.original || one.original.selector !== other.original?.selector) return false;
  if (pageOf(one.original.url) === pageOf(other.original.url)) return true;
  const isSameSource = JSON.stringify(one.pick.source) === JSON.stringify(other.pick.source);
  return one.pick.source !== null && isSameSource && one.original.text === other.original.text;
}

/** The pin without the adjustments that a later one of the same element replaces. */
export function withoutOverruled(pin: Pin, later: Pin[]): Pin {
  const { original } = pin;
  const rivals = later.filter((other) => isSameElement(pin, other));
  const stands = (property: string) =>
    !rivals.some(
      (rival) =>
        (property === "text" ? rival.text !== undefined : property in rival.style) &&
        original &&
        rival.original &&
        allowsOneValue(property, original, rival.original),
    );
  const style = Object.fromEntries(Object.entries(pin.style).filter(([name]) => stands(name)));
  return { ...pin, style, text: stands("text") ? pin.text : undefined };
}
