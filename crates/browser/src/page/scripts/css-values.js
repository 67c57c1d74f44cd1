// @ts-check
// Compares CSS values by what they draw, and not by how they are written.

/** Layout works in fractions of a pixel, and a scaled font or box is rounded to them. */
const LENGTH_SLACK_PX = 0.1;
const BOX_SLACK_PX = 0.5;
/** Frameworks write a pill's radius as 9999px, 50rem or an infinite length. */
const PILL_RADIUS_PX = 500;
/** Two colour spaces round the same colour differently, by this much of 255. */
const CHANNEL_SLACK = 1;

/** @type {Record<string, Record<string, string> | undefined>} */
const CSS_SYNONYMS = {
  "font-weight": { normal: "400", bold: "700" },
  gap: { normal: "0px" },
  "row-gap": { normal: "0px" },
  "column-gap": { normal: "0px" },
};

/** @type {OffscreenCanvasRenderingContext2D | null} */
let swatchCanvas = null;

/**
 * Replaces each `var()` with what it stands for at the element. Null if one is not set.
 * @param {string} value
 * @param {CSSStyleDeclaration} style The element's computed style.
 */
export function withoutVariables(value, style) {
  const innermost = /var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|(?<!var)\([^()]*\))*))?\)/;
  let rest = value;
  for (let found; (found = innermost.exec(rest));) {
    const [whole, name = "", fallback] = found;
    const replacement = style.getPropertyValue(name) || fallback;
    if (replacement === undefined) return null;
    rest = rest.replace(whole, () => replacement.trim());
  }
  return rest.trim();
}

/**
 * Null for a value that is no absolute length, such as a percentage.
 * @param {string} value
 * @param {Element} element
 */
export function pixelsOf(value, element) {
  if (value === "0") return 0;
  const sizeOf = (/** @type {Element} */ it) => parseFloat(getComputedStyle(it).fontSize);
  const absolute = value.replace(/(\d*\.?\d+)(r?em)\b/g, (_, number, unit) => {
    const base = unit === "rem" ? document.documentElement : element;
    return `${Number(number) * sizeOf(base)}px`;
  });
  try {
    return CSSNumericValue.parse(absolute).to("px").value;
  } catch {
    return null;
  }
}

/**
 * The red, green and blue of a colour on black and then on white, which also tells its opacity.
 * @param {string} color
 */
export function channelsOf(color) {
  if (!CSS.supports("color", color) || /currentcolor|var\(|^(inherit|initial|unset)$/i.test(color))
    return null;
  swatchCanvas ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const canvas = swatchCanvas;
  if (!canvas) return null;
  const channels = [];
  for (const ground of ["black", "white"]) {
    for (const layer of [ground, color]) {
      canvas.fillStyle = layer;
      canvas.fillRect(0, 0, 1, 1);
    }
    channels.push(...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3));
  }
  return channels;
}

/** @param {string} families */
export function firstFamily(families) {
  const [, , quotedName, bare = ""] = /^\s*(?:(["'])(.*?)\1|([^,]*))/.exec(families) ?? [];
  return (quotedName ?? bare).trim();
}

/**
 * Whether the element's computed value of a property draws the same as `wanted`.
 * @param {Element} element
 * @param {string} property
 * @param {string} wanted
 */
export function hasStyle(element, property, wanted) {
  const style = getComputedStyle(element);
  const found = style.getPropertyValue(property);
  if (found === wanted) return true;
  const meant = withoutVariables(wanted, style);
  if (!found || !meant) return false;
  if (property === "font-family") {
    return firstFamily(found).toLowerCase() === firstFamily(meant).toLowerCase();
  }
  const partsOf = (/** @type {string} */ value) =>
    (value.match(/(?:[^\s()]|\((?:[^()]|\([^()]*\))*\))+/g) ?? []).map((part) =>
      plainCssPart(part, property, style),
    );
  const [founds, meants] = [partsOf(found), partsOf(meant)];
  const fits = (/** @type {string} */ part, /** @type {number} */ index) =>
    isSameCssPart(part, meants[index] ?? "", property, element);
  return founds.length === meants.length && founds.every(fits);
}

/**
 * @param {string} part
 * @param {string} property
 * @param {CSSStyleDeclaration} style
 */
function plainCssPart(part, property, style) {
  if (property === "line-height" && Number.isFinite(Number(part))) return `${part}em`;
  if (property === "text-align" && (part === "start" || part === "end")) {
    return (part === "start") === (style.direction === "ltr") ? "left" : "right";
  }
  return CSS_SYNONYMS[property]?.[part] ?? part;
}

/**
 * @param {string} found
 * @param {string} wanted
 * @param {string} property
 * @param {Element} element
 */
function isSameCssPart(found, wanted, property, element) {
  if (found === wanted) return true;
  const [foundColor, wantedColor] = [channelsOf(found), channelsOf(wanted)];
  if (foundColor && wantedColor) {
    return foundColor.every((it, at) => Math.abs(it - (wantedColor[at] ?? 0)) <= CHANNEL_SLACK);
  }
  // A font's own size in `em` counts from its parent's.
  const base = property === "font-size" ? (element.parentElement ?? element) : element;
  const [foundPx, wantedPx] = [pixelsOf(found, base), pixelsOf(wanted, base)];
  if (foundPx === null || wantedPx === null) return false;
  if (property.endsWith("radius") && Math.min(foundPx, wantedPx) >= PILL_RADIUS_PX) return true;
  const isBox = property === "width" || property === "height";
  return Math.abs(foundPx - wantedPx) <= (isBox ? BOX_SLACK_PX : LENGTH_SLACK_PX);
}
