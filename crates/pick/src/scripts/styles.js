// @ts-check
// Asks the browser what it knows about CSS properties. Runs in the isolated world.

/**
 * @param {string} name
 * @param {CSSStyleDeclaration} computed
 * @returns {string} Such as `padding-left` for `padding-inline-start`.
 */
function physical(name, computed) {
  if (computed.writingMode !== "horizontal-tb") return name;
  const [start, end] = computed.direction === "rtl" ? ["right", "left"] : ["left", "right"];
  return name
    .replace("inline-size", "width")
    .replace("block-size", "height")
    .replace("inline-start", start)
    .replace("inline-end", end)
    .replace("block-start", "top")
    .replace("block-end", "bottom")
    .replace(/^inset-/, "")
    .replace(/^border-(start|end)-(start|end)/, (_, block, inline) => {
      return `border-${block === "start" ? "top" : "bottom"}-${inline === "start" ? start : end}`;
    });
}

/**
 * @this {Element}
 * @param {string[]} names
 * @returns {Record<string, string[]>} The physical longhands that each property sets.
 */
export function longhands(names) {
  const computed = getComputedStyle(this);
  const sheet = new CSSStyleSheet();
  const { style } = /** @type {CSSStyleRule} */ (sheet.cssRules[sheet.insertRule("a {}")]);
  const entries = names.map((name) => {
    style.cssText = "";
    style.setProperty(name, "initial");
    return [name, Array.from(style, (longhand) => physical(longhand, computed))];
  });
  return Object.fromEntries(entries);
}

/**
 * @this {Element}
 * @param {string[]} names
 * @returns {string[]} The computed value of each property.
 */
export function values(names) {
  const computed = getComputedStyle(this);
  return names.map((name) => computed.getPropertyValue(name));
}
